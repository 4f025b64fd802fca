"""Tool calls and failures, in words."""

import os
import re
from contextlib import suppress

from veery.agents.hooks.payloads import questions
from veery.model import loose
from veery.model.loose import Json
from veery.model.states import Reason
from veery.model.text import one_line

_DIALOGS = {
    "ask_user": Reason.QUESTION,
    "question": Reason.QUESTION,
    "request_user_input": Reason.QUESTION,
    "exit_plan_mode": Reason.PLAN,
    "plan_exit": Reason.PLAN,
}
_SUBJECTS = "command cmd file_path filePath filepath url query pattern name path description"


def dialog_reason(tool: str) -> Reason:
    """What kind of dialog this tool opens, if it opens one."""
    return _DIALOGS.get(tool, Reason.PERMISSION)


def describe(tool: str, arguments: Json) -> str:
    """The whole of what a person would be asked about."""
    if asked := questions(arguments):
        return asked
    if dialog_reason(tool) is Reason.PLAN:
        return "a plan is ready"
    subject = next(filter(None, (loose.text(arguments, key) for key in _SUBJECTS.split())), "")
    subject = ", ".join(patched(subject)) or subject
    return f"{tool}: {subject}" if subject else tool


def patched(patch: str) -> list[str]:
    """The files that a patch in the format of `apply_patch` names."""
    if not patch.lstrip().startswith("*** Begin Patch"):
        return []
    return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", patch)


def edited(cwd: str, names: list[str]) -> tuple[str, ...]:
    usable = (name for name in names if name and len(name) <= 4096 and "\0" not in name)
    return tuple(dict.fromkeys(os.path.normpath(os.path.join(cwd, name)) for name in usable))


def failure(text: str) -> str:
    """The message of an API's error, out of the JSON that it may be wrapped in."""
    with suppress(ValueError):
        body = loose.parse_object(text[text.index("{") : text.rindex("}") + 1])
        if inner := loose.text(loose.table(body, "error"), "message"):
            return failure(inner)
    return one_line(text) or "API error"
