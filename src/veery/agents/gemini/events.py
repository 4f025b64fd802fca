"""Trims the payloads of Gemini CLI's hooks."""

from veery.agents.common import calls
from veery.agents.common.events import trim_common
from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.loose import Json
from veery.model.states import Reason
from veery.model.text import one_line

KINDS = {
    "SessionStart": Kind.SESSION_START,
    "SessionEnd": Kind.SESSION_END,
    "BeforeAgent": Kind.PROMPT,
    "AfterAgent": Kind.STOP,
    "BeforeTool": Kind.TOOL_START,
    "AfterTool": Kind.TOOL_END,
    "Notification": Kind.NOTE,
}
_EDIT_TOOLS = ("write_file", "replace")
_NO_REPLY = "[no response text]"  # the turn may have failed, which only the transcript tells


def trim(payload: Json) -> Event:
    event = trim_common(payload, KINDS)
    arguments = loose.table(payload, "tool_input")
    match event.kind:
        case Kind.STOP:
            reply = one_line(loose.text(payload, "prompt_response"))
            return (
                event._replace(kind=Kind.NOTE)
                if reply == _NO_REPLY
                else event._replace(detail=reply)
            )
        case Kind.NOTE if payload.get("notification_type") == "ToolPermission":
            return _ask(event, loose.table(payload, "details"))
        case Kind.TOOL_START if event.tool == "activate_skill":
            return event._replace(skill=loose.word(arguments, "name"))
        case Kind.TOOL_END if event.tool in _EDIT_TOOLS:
            if not loose.table(payload, "tool_response").get("error"):
                file = loose.text(arguments, "file_path")
                return event._replace(files=calls.edited(event.cwd, [file]))
    return event


def _ask(event: Event, details: Json) -> Event:
    """It names the kind of dialog, and not the tool. A question's words are in the transcript."""
    kind = loose.text(details, "type")
    reason = calls.dialog_reason(kind)
    tool = {"exec": "run_shell_command", "edit": "edit"}.get(kind) or loose.text(details, "title")
    detail = one_line(calls.describe(tool, details)) if reason is Reason.PERMISSION else ""
    return event._replace(kind=Kind.ASK, reason=reason, detail=detail)
