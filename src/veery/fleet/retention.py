"""Which of a process's hook events still matter. Pure.

A record is a set of events and not a running state, so the order in which they are added, and
adding one twice, change nothing.
"""

from collections import Counter
from collections.abc import Iterable

from veery.agents.hooks.dialogs import open_asks
from veery.agents.hooks.summary import by_session
from veery.model.events import DESCRIPTION, Event, Kind
from veery.model.times import CLOCK_SLACK_S

_SESSIONS = 8
_THREADS = 48
_KEPT = {Kind.TOOL_START: 4, Kind.TOOL_END: 4, Kind.ASK: 8}  # of any other kind, the newest
_LAUNCHES = 32


def retain(events: Iterable[Event], now: float) -> tuple[Event, ...]:
    """The events that still matter, oldest first and bounded in number."""
    ordered = sorted({event.id: event for event in events}.values(), key=lambda e: (e.at, e.id))
    ordered = _undo_clock_change(ordered, now)
    sessions = list(by_session(ordered).values())[-_SESSIONS:]
    kept = [event for session in sessions for event in _trim(session)]
    return tuple(sorted(kept, key=lambda event: (event.at, event.id)))


def _undo_clock_change(events: list[Event], now: float) -> list[Event]:
    """Events from the future happened before the clock was set back, so before the others."""
    future = [event for event in events if event.at > now + CLOCK_SLACK_S]
    if not future:
        return events
    present = events[: -len(future)]
    shift = future[-1].at - (present[-1].at if present else now) + 0.001
    moved = [event._replace(at=event.at - shift) for event in future]
    return sorted(moved + present, key=lambda event: event.at)


def _trim(events: list[Event]) -> list[Event]:
    asks = {ask.id: ask for ask in open_asks(events)}
    first_prompt = next((event for event in events if event.kind is Kind.PROMPT), None)
    counts: Counter[tuple[object, str]] = Counter()
    threads: dict[str, bool] = {"": True}  # whether each goes on, by its newest event
    kept = []
    for event in reversed(events):
        if event.subagent not in threads and len(threads) < _THREADS:
            threads[event.subagent] = event.kind is not Kind.SUBAGENT_STOP
            if event.kind is Kind.SUBAGENT_STOP:
                kept.append(event)
        elif event.kind is Kind.SUBAGENT_START and threads.get(event.subagent) is False:
            kept.append(event)  # or a sibling would be paired with the call that launched this one
        if not threads.get(event.subagent) or (event.kind is Kind.ASK and event.id not in asks):
            continue
        launch = DESCRIPTION in event.extra
        slot = (DESCRIPTION if launch else event.kind, event.subagent)
        counts[slot] += 1
        if counts[slot] <= (_LAUNCHES if launch else _KEPT.get(event.kind, 1)):
            kept.append(asks.get(event.id, event))
        elif event is first_prompt:
            kept.append(event)
    return kept
