"""The set-up commands that the user has agreed to run, for each project."""

import os
from typing import NamedTuple

from veery.model.errors import Refused
from veery.model.process import short_id
from veery.model.text import visible
from veery.store.format import Format


class Unapproved(Refused):
    code = "setup_unapproved"

    def __init__(self, command: str) -> None:
        super().__init__(
            f"this project's set-up command has not been approved: {visible(command)}",
            "Pass --yes to approve it, or --no-setup to go without.",
            command=command,
        )
        self.command = command


class _Approval(NamedTuple):
    project: str
    command: str


_FORMAT = Format("approvals/{key}", _Approval)


def require(project: str, command: str, approved: str | None) -> None:
    """Raise Unapproved unless this very text was approved before, or is `approved` now."""
    key = f"{os.path.basename(project)[:50]}-{short_id(project, command)}"
    if approved == command:
        _FORMAT.save(_Approval(project, command), key)
    elif _FORMAT.load(key) != (project, command):
        raise Unapproved(command)
