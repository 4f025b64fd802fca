"""Trims the payloads of Codex's hooks."""

from veery.agents.common import calls
from veery.agents.common.events import trim_common
from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.loose import Json
from veery.model.states import Reason

KINDS = {
    "SessionStart": Kind.SESSION_START,
    "SessionEnd": Kind.SESSION_END,
    "UserPromptSubmit": Kind.PROMPT,
    "PreToolUse": Kind.TOOL_START,
    "PermissionRequest": Kind.ASK,
    "PostToolUse": Kind.TOOL_END,
    "Stop": Kind.STOP,
    "Interrupt": Kind.INTERRUPT,
    "SubagentStart": Kind.SUBAGENT_START,
    "SubagentStop": Kind.SUBAGENT_STOP,
    "PreCompact": Kind.COMPACT_START,
    "PostCompact": Kind.COMPACT_END,
}


def trim(payload: Json) -> Event:
    event = trim_common(payload, KINDS)
    match event.kind:
        case Kind.SESSION_START if event.reason == "compact":
            return event._replace(kind=Kind.COMPACT_END)
        case Kind.COMPACT_START:
            return event._replace(detail="compacting")
        case Kind.TOOL_START if calls.dialog_reason(event.tool) is Reason.QUESTION:
            return event._replace(kind=Kind.ASK, reason=Reason.QUESTION)
        case Kind.TOOL_END if event.tool == "apply_patch":
            patch = loose.text(loose.table(payload, "tool_input"), "command")
            return event._replace(files=calls.edited(event.cwd, calls.patched(patch)))
    return event
