"""Gives each agent its `usage`. Every scan comes here, and most find nothing new to count."""

import time
from collections.abc import Collection
from typing import NamedTuple

from veery.agents import PROGRAMS
from veery.config.keys.usage import CONTEXT_WARNING, DAILY_BUDGET, MODELS
from veery.config.settings import Settings
from veery.model.agent import Agent, Fleet
from veery.model.errors import VeeryError
from veery.model.states import State
from veery.model.usage import DailyBudget, Usage
from veery.store import counts
from veery.store.counts import Count, Counts
from veery.system import files

_PATIENCE_S = 1.5


class Subject(NamedTuple):
    """An agent whose usage is to be counted."""

    id: str
    program: str
    transcript: str
    is_worker: bool


def stored(settings: Settings) -> Counts:
    found, prices = counts.FORMAT.load(), ascii(settings.get(MODELS))
    return found if found and found.prices == prices else Counts(prices)


def behind(fleet: Fleet, counted: Counts, settings: Settings) -> list[Subject] | None:
    """The agents whose logs have more to count. None if nothing at all is to be counted."""
    subjects = [
        Subject(agent.id, agent.program, agent.transcript, agent.worker is not None)
        for agent in fleet.agents
        if agent.program in PROGRAMS and (agent.transcript or agent.worker) and not agent.host
        if not ((own := counted.agents.get(agent.id)) and own.holds_for(agent.transcript))
    ]
    lacks_today = settings.get(DAILY_BUDGET) and not counted.today.is_recent(time.time())
    return subjects if subjects or lacks_today else None


def with_usage(fleet: Fleet, settings: Settings) -> Fleet:
    """What takes long to count is left to the next call, and marked as `counting` until then."""
    counted = stored(settings)
    if (left := behind(fleet, counted, settings)) is not None:
        from veery.overview.counting import count

        try:
            counted, left = count(left, settings, _PATIENCE_S), None
        except files.LockHeld:
            pass
        except (VeeryError, OSError) as error:
            cause = error.cause if isinstance(error, VeeryError) else files.describe(error)
            fleet = fleet.with_warnings(f"the usage is not counted: {cause}")
    return with_counted(fleet, counted, settings, {subject.id for subject in left or ()})


def with_counted(
    fleet: Fleet, counted: Counts, settings: Settings, left: Collection[str] = ()
) -> Fleet:
    """The usage as it was last counted. That of the agents that are `left` is known to be more."""
    limit, today = settings.get(CONTEXT_WARNING), counted.today
    found = ((a, _usage(a, counted.agents.get(a.id), limit, a.id in left)) for a in fleet.agents)
    agents = tuple(a if a.usage == usage else a._replace(usage=usage) for a, usage in found)
    quotas = tuple(quota for quota in counted.quotas if quota.resets_at > fleet.now)
    spent, is_whole = (today.cost_usd, today.read_at) if fleet.now < today.ends_at else (0, 0)
    budget = DailyBudget(settings.get(DAILY_BUDGET), spent, today.ends_at, counting=not is_whole)
    return fleet._replace(
        agents=agents, quotas=quotas, budget=budget if budget.budget_usd else None
    )


def _usage(agent: Agent, own: Count | None, limit: int, is_left: bool) -> Usage | None:
    if own is None or not (agent.worker or own.transcript == agent.transcript):
        is_new = agent.program in PROGRAMS and agent.state is State.IDLE and not agent.transcript
        return Usage(counting=is_left) if is_new or is_left else None
    usage = own.usage._replace(counting=True) if is_left else own.usage
    is_full = (usage.context_percent or 0) >= limit and not agent.has_ended
    return usage._replace(context_nearly_full=True) if is_full else usage
