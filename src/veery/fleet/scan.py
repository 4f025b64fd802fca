"""Computes the fleet from what is on disk and in the process table. It needs no daemon."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from veery.agents import PROGRAMS
from veery.agents.protocols.reader import programs_in_use, readers
from veery.agents.protocols.scan_context import ScanContext
from veery.config.keys.fleet import DEBUG
from veery.config.settings import Settings
from veery.fleet import attention, groups, index, reported, stopped, workers
from veery.fleet.moves import with_former_ids
from veery.fleet.panes import Panes
from veery.fleet.spool_reader import SpoolReader
from veery.fleet.unchanged import Unchanged
from veery.fleet.verdict import judge
from veery.model.agent import Agent, Fleet, Place
from veery.model.codec import convert
from veery.model.evidence import Life, Observation
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line
from veery.store import hook_records, identities, reports, seen
from veery.store import turns as stored_turns
from veery.store import workers as stored_workers
from veery.store.logs import log
from veery.system import checkout
from veery.system.processes import Processes

_LOG_AHEAD_S = 5.0  # of the hook that tells of the same failure
_CONTINUES_WITHIN_S = 600.0  # of the reset. Claude Code takes about two minutes.


def scan_fleet(settings: Settings | None = None) -> Fleet:
    return scan_with_context(settings, only_news=True)[0]


def scan_with_context(
    settings: Settings | None = None, *, only_news: bool = False
) -> tuple[Fleet, ScanContext]:
    """The fleet, and the panes and processes that it was drawn from.

    With `only_news`, what is as the last command has found it is not read, and not in the context.
    """
    settings, began_at = settings or Settings.load(), time.time()
    warnings: list[str] = []
    known, processes = readers(settings), Processes()
    spooled = SpoolReader(known, time.time(), warnings.append).run(() if only_news else None)
    own_workers, asked = stored_workers.read_all(warnings.append), Panes(settings)
    unchanged = Unchanged(settings, processes, spooled.records) if only_news else None
    records = dict(spooled.records)
    if unchanged:
        records |= unchanged.records
        records |= hook_records.load(warnings.append, but=records)
    panes, unanswered = asked.all([*records.values(), *own_workers], warnings.append)
    context = ScanContext(settings, processes, panes, [*records.values()], own_workers, unanswered)
    context.unchanged = unchanged.observations if unchanged else {}

    observed = with_former_ids(observe(programs_in_use(known, context), context), context.warn)
    states = reports.load_all(context.warn)
    now = context.now = time.time()  # later than all the evidence
    if unchanged and not (warnings or context.warnings):
        unchanged.keep(context, lambda found, at: make_agent(PROGRAMS[0], found, context, at))
    told = (report for entries in states.values() for report in entries)
    observed += [(reported.PROGRAM, reported.observation(report, now)) for report in told]
    agents = [
        kept
        if (kept := unchanged and unchanged.agent_of(found)) and kept.tmux == _place(found, context)
        else make_agent(program, found, context, now)
        for program, found in observed
    ]
    agents = workers.merge(stopped.with_stopped(agents, context), context)
    agents = complete_and_sort(agents, context)

    emptied = [session for session, entries in states.items() if not entries]
    rolled_up = (*groups.tmux_sessions(agents, panes, emptied), *groups.projects(agents))
    is_debugging = settings.get(DEBUG)
    fleet = Fleet(tuple(agents), rolled_up, (), now)
    fleet = fleet.with_warnings(*settings.warnings, *warnings, *context.warnings)
    index.save(fleet, began_at, settings)
    if is_debugging and (spooled.taken or spooled.errors):
        _log_events(spooled, fleet)
    return fleet, context


def _log_events(spooled: SpoolReader, fleet: Fleet) -> None:
    """Write the debug log: a line for each hook event, with what veery made of it."""
    agents = {a.process.agent_id if a.process else a.id: a for a in fleet.agents}
    sessions = {group.name: group for group in fleet.groups if group.kind == "tmux_session"}
    lines = [f"error: set aside {error}" for error in spooled.errors]
    for event in spooled.taken:
        agent = agents.get(event.agent_id)
        session = agent.tmux.session if agent and agent.tmux else ""
        fields = {
            "session_id": event.session_id,
            "pane": spooled.records[event.agent_id].pane,
            "tmux_session": session,
            "verdict": agent and "/".join(filter(None, (agent.state, agent.reason))),
            "roll_up": sessions[session].state if session in sessions else "",
        }
        pairs = " ".join(f"{key}={value or '-'}" for key, value in fields.items())
        lines.append(f"{event.program} {event.name} {pairs}")
    lines += [f"error: {warning}" for warning in fleet.warnings]
    log("hooks", *(one_line(line, 500) for line in lines))


def make_agent(program: str, found: Observation, context: ScanContext, now: float) -> Agent:
    verdict = judge(found.life, found.claims, now, context.stale_after_s)
    times = [*(claim.at for claim in found.claims), found.active_at or verdict.since]
    active_at, process = min(max(times), now), found.process
    viewer = context.viewers.get(process.pid) if process else None
    name = found.name or f"{os.path.basename(found.cwd) or program}-{found.id[:3]}"
    # Dialogs that nothing dates have the process's start, which differs a little in each reading.
    started_at = process and process.started_at
    is_undated = verdict.reason is Reason.STARTUP or verdict.since == started_at
    about = verdict.detail if is_undated else verdict.call or verdict.since
    agent = convert(
        Agent,
        found,
        verdict,
        program=program,
        name=one_line(name, TASK_LENGTH),
        detail=one_line(verdict.detail),
        dialog_id=short_id(found.id, about) if verdict.state is State.WAITING else None,
        last_activity_at=active_at,
        pid=found.pid or (process.pid if process else None),
        process=process.id if process else None,
        task=one_line(found.task, TASK_LENGTH),
        last_prompt=one_line(found.last_prompt, TASK_LENGTH),
        tmux=_place(found, context),
        viewer=viewer.id if viewer else None,
    )
    agent = _with_cause(agent, now) if agent.state is State.ERROR else agent
    ended = found.life is Life.DEAD
    return agent._replace(since=active_at, subagents=(), background=()) if ended else agent


def _with_cause(agent: Agent, now: float) -> Agent:
    """Only the log says why a turn has failed, and it may still be at the failure before."""
    logged = (c for c in agent.claims if c.limit or c.overloaded)
    if (claim := next((c for c in logged if c.at > agent.since - _LOG_AHEAD_S), None)) is None:
        return agent
    limit = claim.limit
    if limit and limit.resets_at and now > limit.resets_at + _CONTINUES_WITHIN_S:
        limit = limit._replace(continues=False)
    return agent._replace(limit=limit, overloaded=claim.overloaded)


def _place(observation: Observation, context: ScanContext) -> Place | None:
    if name := observation.tmux_session:
        panes = [pane for pane in context.panes if pane.session_name == name]
        session = Place(panes[0].socket, name, panes[0].session_id) if panes else Place("", name)
        return next((pane.place for pane in panes if pane.id == observation.tmux_pane), session)
    pane = context.pane_of(observation.process.pid) if observation.process else None
    return pane.place if pane else None


def complete_and_sort(agents: list[Agent], context: ScanContext) -> list[Agent]:
    """The agents with their checkouts and attention, those that need you first."""
    seen_at = seen.load(context.now, context.warn)
    locate, names = cache(checkout.locate), identities.load(context.warn).names
    windows = {(pane.socket, pane.id): pane.own_window_name for pane in context.panes}
    whole = [
        agent._replace(
            name=names.get(agent.id, agent.name),
            window_name=windows.get((agent.tmux.socket, agent.tmux.pane), "") if agent.tmux else "",
            attention=attention.attention(agent, seen_at.at(agent.id), context.now),
            standalone=agent.standalone and not context.unanswered,
            checkout=locate(agent.cwd) if agent.cwd else None,
        )
        for agent in agents
    ]
    with suppress(OSError):
        unsure = {a.id for a in whole if a.job and context.only is not None}  # its job is not read
        if owed := stored_turns.with_kept_texts() - unsure:
            from veery.fleet.turns import with_undelivered

            owed -= {agent.id for agent in whole if agent.is_queued}
            whole = [
                with_undelivered(a, context, seen_at.at(a.id)) if a.id in owed else a for a in whole
            ]
    return sorted(whole, key=attention.order)


def observe(programs: Iterable[str], context: ScanContext) -> list[tuple[str, Observation]]:
    """The agents that these programs' readers find, each after the name of its program."""
    known = readers(context.settings)
    return [(name, found) for name in programs for found in known[name].observations(context)]
