"""How an agent spent the last hours."""

from veery.model.agent import Agent
from veery.model.loose import Json
from veery.model.states import Attention, State
from veery.model.times import iso
from veery.store import timeline

HOURS = 4.0
_NEEDING = {Attention.BLOCKED: "blocked", Attention.FAILED: "failed", Attention.DONE: "done"}
_OTHERWISE = {State.RUNNING: "working", State.IDLE: "idle", State.ERROR: "idle"}


def phase(agent: Agent) -> str:
    """A finished or failed turn waits for you until you have seen it, and is idle after that."""
    if agent.attention:
        return _NEEDING[agent.attention]
    return _OTHERWISE.get(agent.state, agent.state.value)


def of(agent: Agent, now: float, hours: float = HOURS) -> Json:
    entries = [(entry.at, entry.phase) for entry in timeline.of(agent.id)]
    if not entries or entries[-1][1] != phase(agent):
        entries.append((max(agent.since, entries[-1][0] if entries else 0), phase(agent)))
    spans: list[Json] = []
    totals: dict[str, float] = {}
    reached = now - hours * 3600
    for (at, what), until in zip(entries, [*(at for at, _ in entries[1:]), now], strict=True):
        start, end = max(at, reached), min(until, now)
        if end > start:
            reached = end
            totals[what] = totals.get(what, 0) + end - start
            spans.append({"phase": what, "start": iso(start), "seconds": round(end - start, 1)})
    return {
        "hours": hours,
        "worked_seconds": round(totals.get("working", 0)),
        "waited_seconds": round(sum(totals.get(what, 0) for what in _NEEDING.values())),
        "spans": spans,
    }
