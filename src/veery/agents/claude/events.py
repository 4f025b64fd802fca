"""Turns Claude Code's hook payloads into events, and describes its tool calls."""

import os

from veery.agents.claude import hook_versions, transcript
from veery.agents.common import payloads
from veery.agents.common.payloads import event_of, with_tool
from veery.model import loose
from veery.model.events import ALL_TODOS, BUILT_IN, DESCRIPTION, LAUNCHED, TASKS, TODOS, Event, Kind
from veery.model.loose import Json
from veery.model.states import Reason
from veery.model.text import TASK_LENGTH, one_line

_NOTIFIED = {"permission_prompt": Reason.PERMISSION, "elicitation_dialog": Reason.QUESTION}
_MAX_TASKS = 32
SUBAGENT_TOOLS = ("Agent", "Task")
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
CALL_SUBJECTS = "command file_path notebook_path url query pattern skill path description"
_MAX_TODOS = 200
_STATUSES = {"pending": "pending", "in_progress": "active", "completed": "done", "deleted": "gone"}


def trim(payload: Json) -> Event:
    event = event_of(payload, hook_versions.KINDS)
    if loose.text(payload, "tool_name") and event.kind is not Kind.UNKNOWN:
        return _tool_event(with_tool(event, payload, CALL_SUBJECTS), payload)
    if isinstance(payload.get("background_tasks"), list):
        listed = loose.tables(payload, "background_tasks")[:_MAX_TASKS]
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
    whole = loose.text(payload, "last_assistant_message") or loose.text(payload, "message")
    message = one_line(whole)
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
            return event._replace(detail=message)
        case Kind.FAIL:
            error = loose.word(payload, "error")
            text = message or one_line(loose.text(payload, "error_details"))
            return event._replace(reason=error, detail=failure(error, text))
        case Kind.ASK:
            return event._replace(reason=Reason.QUESTION, detail=message)
        case Kind.NOTE if event.name == "Notification":
            kind = loose.word(payload, "notification_type")
            if kind in _NOTIFIED:
                return event._replace(kind=Kind.ASK, reason=_NOTIFIED[kind], detail=message)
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
    if event.name == "PostToolUse" and (changes := _todo_changes(tool, arguments, result)):
        return event._replace(extra=changes)
    if tool in EDIT_TOOLS and event.name == "PostToolUse":
        file = loose.path(arguments, "file_path") or loose.path(arguments, "notebook_path")
        return event._replace(files=(os.path.join(event.cwd, file),) if file else ())
    description = loose.word(arguments, "description") or loose.word(arguments, "command")
    if tool in SUBAGENT_TOOLS and event.kind is not Kind.ASK:
        launched = {LAUNCHED: loose.word(result, "agentId")} if result.get("isAsync") else {}
        kind = loose.word(arguments, "subagent_type") or "general-purpose"
        return event._replace(subagent_type=kind, extra={DESCRIPTION: description, **launched})
    if shell := loose.word(result, "backgroundTaskId"):
        return event._replace(subagent_type="", extra={DESCRIPTION: description, LAUNCHED: shell})
    return event


def call_summary(tool: str, arguments: Json) -> str:
    return one_line(payloads.describe(tool, arguments, CALL_SUBJECTS))


def _todo_changes(tool: str, arguments: Json, result: Json) -> Json:
    """A call's changes to the task list, for `Event.extra`. Older versions use TodoWrite."""
    if tool == "TodoWrite":
        todos = loose.tables(arguments, "todos")[:_MAX_TODOS]
        return {ALL_TODOS: [_todo(number, todo) for number, todo in enumerate(todos)]}
    if tool == "TaskCreate" and (id := loose.table(result, "task").get("id")):
        return {TODOS: [_todo(id, arguments | {"status": "pending"})]}
    if tool == "TaskUpdate" and "taskId" in arguments and result.get("success") is not False:
        return {TODOS: [_todo(arguments["taskId"], arguments)]}
    return {}


def _todo(id: object, fields: Json) -> Json:
    """One item of the task list. The fields that a call leaves as they were are empty."""
    title = loose.text(fields, "subject") or loose.text(fields, "content")
    return {
        "id": one_line(str(id), TASK_LENGTH),
        "status": _STATUSES.get(loose.text(fields, "status"), ""),
        "title": one_line(title, TASK_LENGTH),
    }
