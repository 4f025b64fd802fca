"""Turns what the readers have observed into entries of the fleet."""

import os
from collections.abc import Iterable
from functools import cache

from veery.agents.protocols.reader import readers
from veery.agents.protocols.scan_context import ScanContext
from veery.config.keys.fleet import STALE_AFTER
from veery.fleet import attention
from veery.fleet.verdict import judge
from veery.model.agent import Agent, Place
from veery.model.codec import convert
from veery.model.evidence import Life, Observation
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line
from veery.store import seen
from veery.system import checkout


def make_agent(program: str, found: Observation, context: ScanContext) -> Agent:
    stale_after_s = context.settings.get(STALE_AFTER) * 60
    verdict = judge(found.life, found.claims, context.now, stale_after_s)
    times = [*(claim.at for claim in found.claims), found.active_at or verdict.since]
    active_at, process = min(max(times), context.now), found.process
    name = found.name or f"{os.path.basename(found.cwd) or program}-{found.id[:3]}"
    # Start-up dialogs all date from the process's start, and differ only in their headings.
    about = verdict.detail if verdict.reason is Reason.STARTUP else verdict.call or verdict.since
    agent = convert(Agent, found, verdict, program=program)._replace(
        name=one_line(name, TASK_LENGTH),
        detail=one_line(verdict.detail),
        dialog_id=short_id(found.id, about) if verdict.state is State.WAITING else None,
        last_activity_at=active_at,
        pid=found.pid or (process.pid if process else None),
        process=process.id if process else None,
        task=one_line(found.task, TASK_LENGTH),
        last_prompt=one_line(found.last_prompt, TASK_LENGTH),
        tmux=_place(found, context),
    )
    ended = found.life is Life.DEAD
    return agent._replace(since=active_at, subagents=(), background=()) if ended else agent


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


def observe(programs: Iterable[str], context: ScanContext) -> list[tuple[str, Observation]]:
    """The agents that these programs' readers find, each after the name of its program."""
    known = readers(context.settings)
    return [(name, found) for name in programs for found in known[name].observations(context)]
