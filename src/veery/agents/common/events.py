"""Trims a payload as far as that is the same for the programs with no presence file."""

from collections.abc import Mapping

from veery.agents.common import calls
from veery.agents.hooks.payloads import event_of
from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.loose import Json
from veery.model.text import one_line


def trim_common(payload: Json, kinds: Mapping[str, Kind]) -> Event:
    tool, call = loose.word(payload, "tool_name"), loose.word(payload, "tool_use_id")
    event = event_of(payload, kinds)._replace(tool=tool, call=call)
    if event.kind is Kind.PROMPT:
        return event._replace(detail=loose.word(payload, "prompt"))
    if event.tool:
        detail = one_line(calls.describe(event.tool, loose.table(payload, "tool_input")))
        reason = calls.dialog_reason(event.tool) if event.kind is Kind.ASK else ""
        return event._replace(detail=detail, reason=reason)
    return event._replace(detail=one_line(loose.text(payload, "last_assistant_message")))
