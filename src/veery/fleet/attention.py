"""Which agents need you, and in what order."""

import time
from collections.abc import Iterable, Sequence

from veery.model.agent import Agent
from veery.model.states import Attention, Reason, State
from veery.model.times import CLOCK_SLACK_S
from veery.store import seen

_ORDER = (*Attention, State.RUNNING, State.ERROR, State.IDLE, State.UNKNOWN, State.STOPPED)
_RANK = {key: rank for rank, key in enumerate(_ORDER)}


def attention(agent: Agent, seen_at: float, now: float) -> Attention | None:
    if agent.state is State.WAITING:
        return Attention.BLOCKED
    if agent.limit and agent.limit.continues:
        return None
    if agent.since <= seen_at <= now + CLOCK_SLACK_S or now < _seen_time(agent, now) <= seen_at:
        return None
    if agent.state is State.ERROR or agent.cut_off:
        return Attention.FAILED
    return Attention.DONE if agent.reason is Reason.DONE else None


def _seen_time(agent: Agent, now: float) -> float:
    """The time to mark an agent as seen at: now, unless the clock has been set back."""
    latest = max((claim.at for claim in agent.claims if claim.state is agent.state), default=0)
    held_back = agent.since > now - CLOCK_SLACK_S  # `since` is never in the future
    return latest if held_back and latest > now + CLOCK_SLACK_S else now


def order(agent: Agent) -> tuple[int, float, str, str]:
    """The sort key: agents that need you come first, oldest first, and the others by name."""
    if agent.attention:
        return _RANK[agent.attention], agent.since, agent.name, agent.id
    return _RANK.get(agent.state, 0), 0, agent.name, agent.id


def mark_seen(agents: Iterable[Agent]) -> None:
    now = time.time()
    seen.mark({agent.id: _seen_time(agent, now) for agent in agents}, now)


def next_needing_you(needing: Sequence[Agent], current: Agent | None) -> Agent | None:
    """The first of those that need you; from one of them, the next, and round again."""
    ids = [agent.id for agent in needing]
    after = ids.index(current.id) + 1 if current and current.id in ids else 0
    return needing[after % len(needing)] if needing else None
