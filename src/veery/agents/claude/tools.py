"""Claude Code's tool calls, in words."""

from veery.agents.common import payloads
from veery.model import loose
from veery.model.events import ALL_TODOS, TODOS
from veery.model.loose import Json
from veery.model.text import TASK_LENGTH, one_line

SUBAGENT_TOOLS = ("Agent", "Task")
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SUBJECTS = "command file_path notebook_path url query pattern skill path description"
_MOST_TODOS = 200
_STATUSES = {"pending": "pending", "in_progress": "active", "completed": "done", "deleted": "gone"}


def summary(tool: str, arguments: Json) -> str:
    return one_line(payloads.describe(tool, arguments, SUBJECTS))


def todo_changes(tool: str, arguments: Json, result: Json) -> Json:
    """For `Event.extra`. TodoWrite is the tool of older versions."""
    if tool == "TodoWrite":
        todos = loose.tables(arguments, "todos")[:_MOST_TODOS]
        return {ALL_TODOS: [_todo(number, todo) for number, todo in enumerate(todos)]}
    if tool == "TaskCreate" and (id := loose.table(result, "task").get("id")):
        return {TODOS: [_todo(id, arguments | {"status": "pending"})]}
    if tool == "TaskUpdate" and "taskId" in arguments and result.get("success") is not False:
        return {TODOS: [_todo(arguments["taskId"], arguments)]}
    return {}


def _todo(id: object, fields: Json) -> Json:
    """What a call leaves as it was is empty."""
    title = loose.text(fields, "subject") or loose.text(fields, "content")
    return {
        "id": one_line(str(id), TASK_LENGTH),
        "status": _STATUSES.get(loose.text(fields, "status"), ""),
        "title": one_line(title, TASK_LENGTH),
    }
