"""Trims what the hook payloads of several programs have in common."""

from collections.abc import Mapping

from veery.agents.common import calls
from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.loose import Json
from veery.model.text import one_line


def trim(payload: Json, kinds: Mapping[str, Kind]) -> Event:
    name = loose.word(payload, "hook_event_name")
    if not name:
        raise ValueError("the payload has no hook_event_name")
    event = Event(
        kinds.get(name, Kind.UNKNOWN),
        name,
        session_id=loose.word(payload, "session_id"),
        cwd=loose.path(payload, "cwd"),
        transcript=loose.path(payload, "transcript_path"),
        subagent=loose.word(payload, "agent_id"),
        subagent_type=loose.word(payload, "agent_type"),
        tool=loose.word(payload, "tool_name"),
        call=loose.word(payload, "tool_use_id"),
        reason=loose.word(payload, "reason")
        or loose.word(payload, "source")
        or loose.word(payload, "trigger"),
    )
    if event.kind is Kind.PROMPT:
        return event._replace(detail=loose.word(payload, "prompt"))
    if event.tool:
        detail = one_line(calls.describe(event.tool, loose.table(payload, "tool_input")))
        reason = calls.dialog_reason(event.tool) if event.kind is Kind.ASK else ""
        return event._replace(detail=detail, reason=reason)
    return event._replace(detail=one_line(loose.text(payload, "last_assistant_message")))
