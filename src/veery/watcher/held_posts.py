"""Decides what becomes of a post that `notify.away_after` holds back."""

from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.states import Attention, Reason


class Held(NamedTuple):
    event: str
    since: float
    dialog_id: str | None = None


def still_held(held: Held, agent: Agent, news: Attention | None, now: float) -> Held | None:
    """None once the wait is over. Another dialog begins the time anew."""
    if is_out_of_reach(agent):
        return held
    if news != held.event:
        return None
    since = min(held.since, now) if agent.dialog_id == held.dialog_id else now
    return Held(held.event, since, agent.dialog_id)


def is_out_of_reach(agent: Agent) -> bool:
    """Its host has fallen silent, so whether it still waits is not known."""
    return bool(agent.host) and agent.reason is Reason.STALE
