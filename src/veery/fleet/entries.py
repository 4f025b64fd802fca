"""Turns what the readers have observed into entries of the fleet."""

import os
from functools import cache

from veery.agents.protocols.scan_context import ScanContext
from veery.fleet import attention
from veery.fleet.verdict import judge
from veery.model.agent import Agent, Place
from veery.model.evidence import Life, Observation
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line
from veery.store import seen
from veery.system import checkout


def make_agent(
    program: str, observation: Observation, context: ScanContext, stale_after: float
) -> Agent:
    verdict = judge(observation.life, observation.claims, context.now, stale_after)
    process = observation.process
    moments = [claim.at for claim in observation.claims] + [observation.active_at or verdict.since]
    name = (
        observation.name or f"{os.path.basename(observation.cwd) or program}-{observation.id[:3]}"
    )
    waiting = verdict.state is State.WAITING
    # Start-up dialogs all date from the process's start, and differ only in their headings.
    about = verdict.detail if verdict.reason is Reason.STARTUP else verdict.call or verdict.since
    alive = observation.life is not Life.DEAD
    return Agent(
        id=observation.id,
        name=one_line(name, TASK_LENGTH),
        program=program,
        state=verdict.state,
        since=verdict.since if alive else min(max(moments), context.now),
        reason=verdict.reason,
        detail=one_line(verdict.detail),
        certain=verdict.certain,
        dialog_id=short_id(observation.id, about) if waiting else None,
        last_activity_at=min(max(moments), context.now),
        pid=observation.pid or (process.pid if process else None),
        process=process.id if process else None,
        session_id=observation.session_id,
        task=one_line(observation.task, TASK_LENGTH),
        last_prompt=one_line(observation.last_prompt, TASK_LENGTH),
        cwd=observation.cwd,
        tmux=_place(observation, context),
        subagents=observation.subagents if alive else (),
        background=observation.background if alive else (),
        headless=observation.headless,
        version=observation.version,
        transcript=observation.transcript,
        presence=observation.presence,
        standalone=observation.standalone,
        config_dir=observation.config_dir,
        life=observation.life,
        claims=observation.claims,
        rule=verdict.rule,
    )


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
    locate = cache(checkout.locate)
    whole = (
        agent._replace(
            attention=attention.attention(agent, seen_at.at(agent.id), context.now),
            standalone=agent.standalone and not context.unanswered,
            checkout=locate(agent.cwd) if agent.cwd else None,
        )
        for agent in agents
    )
    return sorted(whole, key=attention.order)
