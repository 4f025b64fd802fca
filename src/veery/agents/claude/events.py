"""Trims the payloads of Claude Code's hooks."""

import os

from veery.agents.claude import hook_versions, tools, transcript
from veery.agents.common.payloads import event_of, with_tool
from veery.model import loose
from veery.model.events import BUILT_IN, DESCRIPTION, LAUNCHED, TASKS, Event, Kind
from veery.model.loose import Json
from veery.model.states import Reason
from veery.model.text import TASK_LENGTH, one_line

_NOTIFIED = {"permission_prompt": Reason.PERMISSION, "elicitation_dialog": Reason.QUESTION}
_MOST_TASKS = 32


def trim(payload: Json) -> Event:
    event = event_of(payload, hook_versions.KINDS)
    if loose.text(payload, "tool_name") and event.kind is not Kind.UNKNOWN:
        return _tool_event(with_tool(event, payload, tools.SUBJECTS), payload)
    if isinstance(payload.get("background_tasks"), list):
        listed = loose.tables(payload, "background_tasks")[:_MOST_TASKS]
        event = event._replace(extra={TASKS: [_task(entry) for entry in listed]})
    return _other_event(event, payload)


def _task(entry: Json) -> Json:
    kind = loose.word(entry, "type")
    return {
        "id": loose.word(entry, "id"),
        "kind": kind,
        "type": loose.word(entry, "agent_type") or kind,
        DESCRIPTION: loose.word(entry, "description") or loose.word(entry, "command"),
    }


def _other_event(event: Event, payload: Json) -> Event:
    said = one_line(loose.text(payload, "last_assistant_message") or loose.text(payload, "message"))
    match event.kind:
        case Kind.PROMPT:
            prompt = loose.text(payload, "prompt")
            if transcript.is_from_program(prompt):
                return event._replace(kind=Kind.WAKE)
            return event._replace(detail=one_line(transcript.as_typed(prompt[:2000]), TASK_LENGTH))
        case Kind.COMMAND:
            skill = loose.word(payload, "command_name")
            arguments = loose.word(payload, "command_args")
            source = loose.word(payload, "command_source")
            origin = {BUILT_IN: source in ("builtin", "bundled")} if source else {}
            return event._replace(skill=skill, skill_args=arguments, extra=origin)
        case Kind.STOP:
            return event._replace(detail=said)
        case Kind.FAIL:
            error = loose.word(payload, "error")
            text = said or one_line(loose.text(payload, "error_details"))
            return event._replace(reason=error, detail=failure(error, text))
        case Kind.ASK:
            return event._replace(reason=Reason.QUESTION, detail=said)
        case Kind.NOTE if event.name == "Notification":
            kind = loose.word(payload, "notification_type")
            if kind in _NOTIFIED:
                return event._replace(kind=Kind.ASK, reason=_NOTIFIED[kind], detail=said)
            return event._replace(kind=Kind.AT_PROMPT) if kind == "idle_prompt" else event
    return event


def failure(error: str, text: str) -> str:
    """The cause of a failed turn, from Claude Code's word for it and its message."""
    cause = "" if error == "unknown" else error.replace("_", " ")
    return one_line(": ".join(filter(None, (cause, text))) or "API error")


def _tool_event(event: Event, payload: Json) -> Event:
    tool, arguments = event.tool, loose.table(payload, "tool_input")
    result = loose.table(payload, "tool_response")
    if payload.get("is_interrupt") is True:
        return event._replace(kind=Kind.INTERRUPT, detail="")
    if tool == "Skill":
        skill, skill_args = loose.word(arguments, "skill"), loose.word(arguments, "args")
        return event._replace(skill=skill, skill_args=skill_args)
    if event.name == "PostToolUse" and (changes := tools.todo_changes(tool, arguments, result)):
        return event._replace(extra=changes)
    if tool in tools.EDIT_TOOLS and event.name == "PostToolUse":
        file = loose.path(arguments, "file_path") or loose.path(arguments, "notebook_path")
        return event._replace(files=(os.path.join(event.cwd, file),) if file else ())
    description = loose.word(arguments, "description") or loose.word(arguments, "command")
    if tool in tools.SUBAGENT_TOOLS and event.kind is not Kind.ASK:
        launched = {LAUNCHED: loose.word(result, "agentId")} if result.get("isAsync") else {}
        kind = loose.word(arguments, "subagent_type") or "general-purpose"
        return event._replace(subagent_type=kind, extra={DESCRIPTION: description, **launched})
    if shell := loose.word(result, "backgroundTaskId"):
        return event._replace(subagent_type="", extra={DESCRIPTION: description, LAUNCHED: shell})
    return event
