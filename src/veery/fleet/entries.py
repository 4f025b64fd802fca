"""Turns what the readers have sighted into entries of the fleet."""

import os
from functools import cache

from veery.agents.scene import Scene
from veery.fleet import attention
from veery.fleet.verdict import judge
from veery.model.agent import Agent, Place
from veery.model.evidence import Life, Sighting
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line
from veery.store import seen
from veery.system import checkout


def judged(program: str, sighting: Sighting, scene: Scene, stale_after: float) -> Agent:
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
        presence=sighting.presence,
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


def finished(agents: list[Agent], scene: Scene) -> list[Agent]:
    """With their checkouts, and those that need you first."""
    looked = seen.load(scene.now, scene.warn)
    locate = cache(checkout.locate)
    whole = (
        agent._replace(
            attention=attention.attention(agent, looked.at(agent.id), scene.now),
            checkout=locate(agent.cwd) if agent.cwd else None,
        )
        for agent in agents
    )
    return sorted(whole, key=attention.order)
