"""Claude Code's tool calls, in words."""

from veery.agents.hooks.payloads import questions
from veery.model import loose
from veery.model.loose import Json
from veery.model.states import Reason
from veery.model.text import one_line

SUBAGENT_TOOLS = ("Agent", "Task")
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_DIALOGS = {"AskUserQuestion": Reason.QUESTION, "ExitPlanMode": Reason.PLAN}
_SUBJECTS = ("command", "file_path", "notebook_path", "url", "query", "pattern", "skill", "path")


def dialog_reason(tool: str) -> Reason:
    """What kind of dialog this tool opens, if it opens one."""
    return _DIALOGS.get(tool, Reason.PERMISSION)


def describe(tool: str, arguments: Json) -> str:
    """The whole of what a person would be asked about."""
    if tool == "AskUserQuestion":
        return questions(arguments)
    if tool == "ExitPlanMode":
        return loose.text(arguments, "plan") or "a plan is ready"
    subjects = (loose.text(arguments, key) for key in (*_SUBJECTS, "description"))
    subject = next(filter(None, subjects), "")
    return f"{tool}: {subject}" if subject else tool


def summary(tool: str, arguments: Json) -> str:
    return one_line(describe(tool, arguments))
