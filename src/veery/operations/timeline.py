"""Shows how an agent, or the whole fleet, spent the last hours."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.errors import Warn, ignore
from veery.model.states import Attention
from veery.model.times import iso
from veery.model.wording import queue_text, relative_detail
from veery.operations.queue.keep_going import tended_fleet
from veery.remote.ssh import call
from veery.store import timeline as store
from veery.store.timeline import UNOBSERVED, Entry
from veery.watcher.timeline import SAME_EVENT_S, entry_of

HOURS, DIGEST_HOURS = 4.0, 12.0
_NOTHING = {"idle", "stopped", "unknown", UNOBSERVED}


class Span(NamedTuple):
    phase: str
    start: str | None
    seconds: float


class Timeline(NamedTuple):
    hours: float
    worked_seconds: int
    waited_seconds: int
    spans: tuple[Span, ...]


class Row(NamedTuple):
    id: str
    name: str
    project: str
    worked_seconds: int
    waited_seconds: int
    spans: tuple[Span, ...]


class Event(NamedTuple):
    kind: str  # finished, landed, failed or limited
    id: str
    name: str
    project: str
    at: str | None
    detail: str


class Waiting(NamedTuple):
    id: str
    name: str
    attention: Attention
    detail: str
    since: str | None
    seconds: int


class Digest(NamedTuple):
    since: str | None
    hours: float
    agents: tuple[Row, ...]
    events: tuple[Event, ...]
    waiting: tuple[Waiting, ...]


def timeline(agent: Agent, hours: float = HOURS) -> Timeline:
    if agent.host:
        return call(agent, Timeline, "timeline", f"--hours={hours}")
    now = time.time()
    return _timeline(_until_now(store.of(agent.id), agent), hours, now)


def _until_now(entries: list[Entry], agent: Agent | None) -> list[Entry]:
    """The watcher may not have seen the present state."""
    last = next((entry for entry in reversed(entries) if entry.phase), None)
    if agent is None:
        return [*entries, entries[-1]._replace(phase="stopped", event="")]
    present = entry_of(agent)
    if last and last.phase == present.phase and present.at <= last.at + SAME_EVENT_S:
        return entries
    return [
        *entries,
        present if last is None or present.at > last.at else present._replace(at=last.at, event=""),
    ]


def _timeline(entries: Sequence[Entry], hours: float, now: float) -> Timeline:
    phases = [(entry.at, entry.phase) for entry in entries if entry.phase]
    spans: list[Span] = []
    totals: dict[str, float] = {}
    reached = now - hours * 3600
    for (at, what), until in zip(phases, [*(at for at, _ in phases[1:]), now], strict=True):
        start, end = max(at, reached), min(until, now)
        if end > start:
            reached = end
            totals[what] = totals.get(what, 0) + end - start
            spans.append(Span(what, iso(start), round(end - start, 1)))
    waited = sum(totals.get(what, 0) for what in Attention)
    return Timeline(hours, round(totals.get("working", 0)), round(waited), tuple(spans))


def digest(hours: float = DIGEST_HOURS, warn: Warn = ignore) -> Digest:
    """What all agents of this machine have done, and what waits for the user now."""
    fleet = tended_fleet(warn)
    agents, since = {agent.id: agent for agent in fleet.agents}, fleet.now - hours * 3600
    recorded: dict[str, list[Entry]] = {id: [] for id in agents}
    for entry in store.of(None):
        recorded.setdefault(entry.agent_id, []).append(entry)
    rows, events = [], list[tuple[float, Event]]()
    for id, own in recorded.items():
        entries = _until_now(own, agent := agents.get(id))
        named = agent or next((entry for entry in reversed(entries) if entry.name), None)
        name, project = (named.name, named.project) if named else (id, "")
        found, happened = _timeline(entries, hours, fleet.now), _events(entries, since)
        if happened or (agent and agent.needs_you) or {s.phase for s in found.spans} - _NOTHING:
            rows.append(Row(id, name, project, *found[1:]))
            events += (
                (e.at, Event(e.event, id, name, project, iso(e.at), e.note)) for e in happened
            )
    waiting = (
        Waiting(
            a.id,
            a.name,
            a.attention,
            queue_text(a) if a.queue and a.queue.paused and not a.is_queued else relative_detail(a),
            iso(a.since),
            round(fleet.now - a.since),
        )
        for a in fleet.agents
        if a.attention
    )
    return Digest(
        iso(since),
        hours,
        tuple(
            sorted(
                rows,
                key=lambda row: (
                    row.project,
                    row.spans[0].start or "" if row.spans else "",
                    row.name,
                ),
            )
        ),
        tuple(event for _, event in sorted(events)),
        tuple(waiting),
    )


def _events(entries: Sequence[Entry], since: float) -> list[Entry]:
    """A new watcher writes the last one again, and a limit is first known as a failure."""
    found: list[Entry] = []
    for entry in sorted((e for e in entries if e.event and e.at >= since), key=lambda e: e.at):
        is_same = found and entry.at - found[-1].at < SAME_EVENT_S
        if is_same and (found[-1].event, entry.event) == ("failed", "limited"):
            found[-1] = entry
        elif not (is_same and found[-1].event == entry.event):
            found.append(entry)
    return found
