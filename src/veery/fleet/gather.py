"""Computes the fleet from what is on disk and in the process table. It needs no daemon."""

import os
import time
from collections.abc import Callable, Iterable
from functools import cache

from veery.agents.reading import at_work, readers
from veery.agents.scene import Scene
from veery.config.keys.fleet import DEBUG, STALE_AFTER, TMUX_SOCKET, TMUX_SOCKETS
from veery.config.settings import Settings
from veery.fleet import attention, departed, groups, reported, workers
from veery.fleet.folding import Folder
from veery.fleet.verdict import judge
from veery.model.agent import Agent, Fleet, Place
from veery.model.errors import VeeryError
from veery.model.evidence import Life, Sighting
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line
from veery.store import reports, seen
from veery.store import workers as stored_workers
from veery.system import checkout, programs, tmux
from veery.system.processes import Processes


def gather(settings: Settings | None = None) -> Fleet:
    return survey(settings)[0]


def survey(settings: Settings | None = None) -> tuple[Fleet, Scene]:
    """The fleet, and the panes and processes that it was drawn from."""
    settings = settings or Settings.load()
    warnings: list[str] = []
    known = readers(settings)
    folder = Folder(known, time.time(), warnings.append).run()
    named = [*settings.get(TMUX_SOCKETS), settings.get(TMUX_SOCKET)]
    sockets = {tmux.socket_path(name) for name in named if name}
    records, (crew, faults) = list(folder.records.values()), stored_workers.read_all()
    warnings += faults
    sockets |= {record.socket for record in records} | {worker.socket for worker in crew}
    panes, unanswered = _panes(tmux.sockets(sockets), warnings.append)
    scene = Scene(settings, time.time(), Processes(), panes, records, crew, unanswered)

    sighted = [(name, s) for name in at_work(known, scene) for s in known[name].sightings(scene)]
    states = reports.load_all(scene.warn)
    now = scene.now = time.time()  # later than all the evidence
    sighted += [(reported.PROGRAM, reported.sighting(r, now)) for s in states.values() for r in s]
    stale_after = settings.get(STALE_AFTER) * 60
    agents = [_agent(program, sighting, scene, stale_after) for program, sighting in sighted]
    agents = workers.merge(departed.remember(agents, scene), scene)
    agents = _finish(agents, scene)

    emptied = [session for session, entries in states.items() if not entries]
    rolled_up = (*groups.tmux_sessions(agents, panes, emptied), *groups.projects(agents))
    debug = settings.get(DEBUG)
    warnings = list(dict.fromkeys([*settings.warnings, *warnings, *scene.warnings]))
    fleet = Fleet(tuple(agents), rolled_up, tuple(warnings), now)
    if debug and (folder.folded or folder.errors):
        from veery.fleet.trace import trace

        trace(folder, fleet)
    return fleet, scene


def _panes(
    sockets: list[str], warn: Callable[[str], None]
) -> tuple[list[tmux.Pane], frozenset[str]]:
    unanswered = set()

    def ask(socket: str) -> list[tmux.Pane]:
        try:
            return tmux.Tmux(socket).panes()
        except VeeryError as error:
            unanswered.add(socket)
            missing = isinstance(error, programs.NotInstalled)
            warn(f"{error.cause}; panes are not known" if missing else error.cause)
            return []

    answers: Iterable[list[tmux.Pane]] = map(ask, sockets)
    if len(sockets) > 2:  # so that stalled servers are waited for together
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(ask, sockets))
    return [pane for answer in answers for pane in answer], frozenset(unanswered)


def _agent(program: str, sighting: Sighting, scene: Scene, stale_after: float) -> Agent:
    verdict = judge(sighting.life, sighting.claims, scene.now, stale_after)
    process = sighting.process
    moments = [claim.at for claim in sighting.claims] + [sighting.active_at or verdict.since]
    name = sighting.name or f"{os.path.basename(sighting.cwd) or program}-{sighting.id[:3]}"
    waiting = verdict.state is State.WAITING
    # Start-up dialogs all date from the process's start, and differ only in their headings.
    about = verdict.detail if verdict.reason is Reason.STARTUP else verdict.call or verdict.since
    alive = sighting.life is not Life.DEAD
    return Agent(
        id=sighting.id,
        name=one_line(name, TASK_LENGTH),
        program=program,
        state=verdict.state,
        since=verdict.since if alive else min(max(moments), scene.now),
        reason=verdict.reason,
        detail=one_line(verdict.detail),
        certain=verdict.certain,
        dialog_id=short_id(sighting.id, about) if waiting else None,
        last_activity_at=min(max(moments), scene.now),
        pid=sighting.pid or (process.pid if process else None),
        process=process.id if process else None,
        session_id=sighting.session_id,
        task=one_line(sighting.task, TASK_LENGTH),
        cwd=sighting.cwd,
        tmux=_place(sighting, scene),
        subagents=sighting.subagents if alive else (),
        background=sighting.background if alive else (),
        headless=sighting.headless,
        version=sighting.version,
        transcript=sighting.transcript,
        config_dir=sighting.config_dir,
        life=sighting.life,
        claims=sighting.claims,
        rule=verdict.rule,
    )


def _place(sighting: Sighting, scene: Scene) -> Place | None:
    if name := sighting.tmux_session:
        panes = [pane for pane in scene.panes if pane.session_name == name]
        session = Place(panes[0].socket, name, panes[0].session_id) if panes else Place("", name)
        return next((pane.place for pane in panes if pane.id == sighting.tmux_pane), session)
    pane = scene.pane_of(sighting.process.pid) if sighting.process else None
    return pane.place if pane else None


def _finish(agents: list[Agent], scene: Scene) -> list[Agent]:
    looked = seen.load(scene.now, scene.warn)
    locate = cache(checkout.locate)
    finished = (
        agent._replace(
            attention=attention.attention(agent, looked.at(agent.id), scene.now),
            checkout=locate(agent.cwd) if agent.cwd else None,
        )
        for agent in agents
    )
    return sorted(finished, key=attention.order)
