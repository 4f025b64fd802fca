"""Shows how an agent spent the last hours."""

import time
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.states import Attention
from veery.model.times import iso
from veery.remote.ssh import call
from veery.store import timeline as store
from veery.watcher.timeline import phase

HOURS = 4.0


class Span(NamedTuple):
    phase: str
    start: str | None
    seconds: float


class Timeline(NamedTuple):
    hours: float
    worked_seconds: int
    waited_seconds: int
    spans: tuple[Span, ...]


def timeline(agent: Agent, hours: float = HOURS) -> Timeline:
    if agent.host:
        return call(agent, Timeline, "timeline", f"--hours={hours}")
    now = time.time()
    entries = [(entry.at, entry.phase) for entry in store.of(agent.id)]
    if not entries or entries[-1][1] != phase(agent):
        entries.append((max(agent.since, entries[-1][0] if entries else 0), phase(agent)))
    spans: list[Span] = []
    totals: dict[str, float] = {}
    reached = now - hours * 3600
    for (at, what), until in zip(entries, [*(at for at, _ in entries[1:]), now], strict=True):
        start, end = max(at, reached), min(until, now)
        if end > start:
            reached = end
            totals[what] = totals.get(what, 0) + end - start
            spans.append(Span(what, iso(start), round(end - start, 1)))
    waited = sum(totals.get(what, 0) for what in Attention)
    return Timeline(hours, round(totals.get("working", 0)), round(waited), tuple(spans))
