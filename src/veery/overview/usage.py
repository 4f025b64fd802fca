"""Gives each agent its `usage`. Every scan comes here, and most find nothing new to count."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from veery.agents import PROGRAMS
from veery.config.keys.usage import CONTEXT_WARNING, DAILY_BUDGET, MODELS
from veery.config.settings import Settings
from veery.model.agent import Agent, Fleet
from veery.model.errors import MALFORMED, VeeryError
from veery.model.loose import Json
from veery.model.states import State
from veery.model.usage import DailyBudget, Quota, Usage
from veery.store import counts
from veery.system import files

_PATIENCE_S = 1.5


class Subject(NamedTuple):
    """An agent whose usage is to be counted."""

    id: str
    program: str
    transcript: str
    is_worker: bool

    @classmethod
    def of(cls, agent: Agent) -> "Subject":
        return cls(agent.id, agent.program, agent.transcript, agent.worker is not None)


def stored(settings: Settings) -> Json:
    found = counts.FORMAT.load() or {}
    return found if found.get("prices") == ascii(settings.get(MODELS)) else {}


def behind(fleet: Fleet, counted: Json, settings: Settings) -> list[Agent] | None:
    """The agents whose logs have more to count. None if nothing at all is to be counted."""
    try:
        rows, logged = counted.get("agents", {}), filter(_has_logs, fleet.agents)
        agents = [agent for agent in logged if not counts.is_current(rows.get(agent.id), agent)]
        lacks_today = settings.get(DAILY_BUDGET) and not counts.has_today(counted, time.time())
    except MALFORMED:
        counts.FORMAT.remove()
        return behind(fleet, {}, settings)
    return agents if agents or lacks_today else None


def _has_logs(agent: Agent) -> bool:
    return agent.program in PROGRAMS and bool(agent.transcript or agent.worker) and not agent.host


def with_usage(fleet: Fleet, settings: Settings) -> Fleet:
    """What takes long to count is left to the next call, and marked as `counting` until then."""
    counted, left = stored(settings), None
    if (agents := behind(fleet, counted, settings)) is not None:
        from veery.overview.counting import count

        try:
            counted = count([Subject.of(agent) for agent in agents], settings, _PATIENCE_S)
        except files.LockHeld:
            left = agents
        except (VeeryError, OSError) as error:
            cause = error.cause if isinstance(error, VeeryError) else files.describe(error)
            fleet, left = fleet.with_warnings(f"the usage is not counted: {cause}"), agents
    return with_counted(fleet, counted, settings, left or ())


def with_counted(
    fleet: Fleet, counted: Json, settings: Settings, left: Sequence[Agent] = ()
) -> Fleet:
    """The usage as it was last counted. That of the agents that are `left` is known to be more."""
    rows, limit, unread = (
        counted.get("agents", {}),
        settings.get(CONTEXT_WARNING),
        {a.id for a in left},
    )

    def usage(agent: Agent) -> Usage | None:
        row = rows.get(agent.id)
        if row is None or not (agent.worker or row[1] == agent.transcript):
            is_new = agent.program in PROGRAMS and agent.state is State.IDLE
            return Usage() if is_new and not agent.transcript else None
        *fields, unpriced, percent, _, counting = row[4]
        is_full = percent is not None and percent >= limit and not agent.has_ended
        return Usage._make(
            (*fields, tuple(unpriced), percent, is_full, counting or agent.id in unread)
        )

    try:
        quotas = tuple(
            q for q in map(Quota._make, counted.get("quotas", ())) if q.resets_at > fleet.now
        )
        agents = tuple(agent._replace(usage=usage(agent)) for agent in fleet.agents)
        return fleet._replace(
            agents=agents, quotas=quotas, budget=_budget(counted, settings, fleet.now)
        )
    except MALFORMED:
        counts.FORMAT.remove()
        return with_counted(fleet, {}, settings)


def _budget(counted: Json, settings: Settings, now: float) -> DailyBudget | None:
    if not (budget := settings.get(DAILY_BUDGET)):
        return None
    read_at, ends_at, spent = counted.get("today") or (0, 0, 0)
    return DailyBudget(budget, spent * (now < ends_at), ends_at, not read_at or now >= ends_at)
