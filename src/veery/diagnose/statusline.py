"""Checks the status line that an agent started here would show, if it is veery's."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress

from veery.diagnose.finding import Finding, Status, Subject
from veery.install.statusline import slots
from veery.model import status_command
from veery.model.errors import VeeryError
from veery.store.plan import Plan
from veery.system import paths


def status_line(subject: Subject) -> Iterator[Finding]:
    commands: dict[str, str] = {}
    project_file = None
    for project in dict.fromkeys((None, subject.project)):
        with suppress(VeeryError):  # the check of the hooks tells of a file that cannot be read
            found = slots(Plan(), subject.settings, project)
            commands |= {slot.path: slot.command() for slot in found if slot.command()}
            project_file = found[0].path if project else None
    for path, command in commands.items():
        if not (ours := status_command.parse(command)):
            if path == project_file and any(map(status_command.parse, commands.values())):
                message = f"the status line in {paths.tilde(path)} takes the place of veery's here"
                yield Finding(Status.NOTE, message, "Run `veery setup --project --statusline`.")
            continue
        where, data = paths.tilde(path), {"path": path, "command": command}
        if shutil.which(os.path.expanduser(os.path.expandvars(ours[0]))):
            yield Finding(Status.OK, f"the status line is installed in {where}", data=data)
        elif " || veery " in command and shutil.which("veery"):
            message = f"veery is gone from {ours[0]}; the status line uses the one on PATH"
            yield Finding(Status.NOTE, message, "Run `veery setup --statusline`.", data=data)
        else:
            message = f"the status line in {where} runs {ours[0]}, which is not there"
            fix = "Run `veery setup --statusline`." if "/" in ours[0] else "Put veery on PATH."
            yield Finding(Status.BROKEN, message, fix, data=data)
