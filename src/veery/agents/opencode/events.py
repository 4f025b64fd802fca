"""Trims what `plugin.js` sends."""

from veery.agents.common import calls
from veery.agents.common.events import trim_common
from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.loose import Json

KINDS = {
    "plugin.loaded": Kind.SESSION_START,
    "chat.message": Kind.PROMPT,
    "session.busy": Kind.WAKE,
    "session.idle": Kind.STOP,
    "tool.started": Kind.TOOL_START,
    "tool.ended": Kind.TOOL_END,
    "permission.asked": Kind.ASK,
    "question.asked": Kind.ASK,
    "dialog.closed": Kind.ANSWERED,
}
ABORTED = "MessageAbortedError"
_EDIT_TOOLS = ("edit", "multiedit", "write", "patch", "apply_patch")
_OF_SUBAGENTS = {
    Kind.WAKE: Kind.SUBAGENT_START,
    Kind.STOP: Kind.SUBAGENT_STOP,
    Kind.PROMPT: Kind.NOTE,
}


def trim(payload: Json) -> Event:
    event = trim_common(payload, KINDS)
    arguments, error = loose.table(payload, "tool_input"), loose.table(payload, "error")
    if event.subagent and event.kind in _OF_SUBAGENTS:
        return event._replace(kind=_OF_SUBAGENTS[event.kind])
    match event.kind:
        case Kind.STOP if payload.get("refused") or error.get("name") == ABORTED:
            return event._replace(kind=Kind.INTERRUPT, detail="")
        case Kind.STOP if "error" in payload:
            cause = loose.text(error, "message") or loose.text(error, "name")
            return event._replace(kind=Kind.FAIL, detail=calls.failure(cause))
        case Kind.TOOL_START if event.tool == "skill":
            return event._replace(skill=loose.word(arguments, "name"))
        case Kind.TOOL_END if event.tool in _EDIT_TOOLS and payload.get("status") == "completed":
            listed = payload["files"] if isinstance(payload.get("files"), list) else []
            names = [name for name in (arguments.get("filePath"), *listed) if isinstance(name, str)]
            return event._replace(files=calls.edited(event.cwd, names))
    return event
