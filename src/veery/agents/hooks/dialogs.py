"""Finds the dialogs that hooks announced and that are still open.

No hook fires when a person approves a tool call, and hooks of one moment arrive in any order, so
a dialog is paired with its call and not merely with the next event.
"""

from collections.abc import Sequence

from veery.model.events import Event, Kind

SAME_MOMENT_S = 1.0
_END_OF_THREAD = {Kind.STOP, Kind.FAIL, Kind.INTERRUPT, Kind.SUBAGENT_STOP, Kind.AT_PROMPT}


def open_asks(events: Sequence[Event]) -> list[Event]:
    """The open dialogs of one conversation, oldest first, each with its call's id if known."""
    asks = (_with_call(event, events) for event in events if event.kind is Kind.ASK)
    return [ask for ask in asks if not any(_closes(event, ask) for event in events)]


def _with_call(ask: Event, events: Sequence[Event]) -> Event:
    if ask.call or not ask.tool:
        return ask
    ended = {e.call for e in events if e.kind is Kind.TOOL_END and e.at < ask.at - SAME_MOMENT_S}
    starts = [
        event
        for event in events
        if event.kind is Kind.TOOL_START
        and (event.subagent, event.tool) == (ask.subagent, ask.tool)
        and event.at <= ask.at + SAME_MOMENT_S
        and event.call not in ended
    ]
    if not starts:
        return ask
    start = max(starts, key=lambda e: (e.detail == ask.detail, e.at <= ask.at, -abs(e.at - ask.at)))
    return ask._replace(call=start.call)


def _closes(event: Event, ask: Event) -> bool:
    if event.kind in (Kind.TOOL_END, Kind.ANSWERED) and ask.call and event.call:
        return event.call == ask.call
    if event.at <= ask.at:
        return False
    if event.kind in (Kind.SESSION_END, Kind.PROMPT):  # nobody can type a prompt at a dialog
        return event.kind is Kind.SESSION_END or not ask.subagent
    if ask.tool and event.subagent != ask.subagent:
        return False
    if event.kind is Kind.TOOL_START:
        return event.at > ask.at + SAME_MOMENT_S
    if event.kind is Kind.TOOL_END:
        return ask.tool in ("", event.tool)
    return event.kind is Kind.ANSWERED or event.kind in _END_OF_THREAD
