"""The set-up commands that the user has agreed to run, for each project."""

import os

from veery.model.errors import Damaged, Refused
from veery.model.process import short_id
from veery.store import documents
from veery.system import paths

VERSION = 1


class Unapproved(Refused):
    def __init__(self, command: str) -> None:
        super().__init__(
            f"this project's set-up command has not been approved: {command}",
            "Pass --yes to approve it, or --no-setup to go without.",
        )
        self.command = command


def _path(project: str, command: str) -> str:
    return paths.state(
        "approvals", f"{os.path.basename(project)[:50]}-{short_id(project, command)}"
    )


def is_approved(project: str, command: str) -> bool:
    try:
        stored = documents.load(_path(project, command), VERSION) or {}
    except Damaged:
        return False
    return (stored.get("project"), stored.get("command")) == (project, command)


def approve(project: str, command: str) -> None:
    documents.save(_path(project, command), VERSION, {"project": project, "command": command})
