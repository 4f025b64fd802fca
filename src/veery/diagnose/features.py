"""Checks the watcher, the status line, the MCP server and the team. It starts none of them."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.protocols.installer import McpEntry
from veery.diagnose.finding import Finding, Status, Subject
from veery.install.parts import is_own_server, status_line_entries
from veery.model import status_command
from veery.model.errors import VeeryError
from veery.model.text import count
from veery.model.times import span
from veery.sharing.team import members, membership
from veery.store.plan import Plan
from veery.system import files, paths
from veery.watcher import control

_START_TIMEOUT_S = 10
_COST = "so there are no tmux marks or notifications"
_START = "Run `veery watcher start`."


def watcher(subject: Subject) -> Iterator[Finding]:
    process, held = control.running(), control.is_held()
    data = {"running": process is not None, "stopped": held, "pid": process and process.pid}
    tried_at = files.modified_at(paths.state("watcher.tried"))
    if process and process.suspended:
        message = f"the watcher is suspended, {_COST}"
        found = Finding(Status.BROKEN, message, f"Run `kill -CONT {process.pid}`.")
    elif process:
        age = span(time.time() - process.started_at)
        found = Finding(Status.OK, f"the watcher is running: pid {process.pid}, {age}")
    elif held:
        found = Finding(Status.NOTE, f"the watcher was stopped, {_COST}", _START)
    elif tried_at and time.time() - tried_at > _START_TIMEOUT_S:
        fix = f"{_START} If that fails, see {paths.tilde(paths.state('logs', 'errors.log'))}."
        found = Finding(Status.BROKEN, f"the watcher did not start, {_COST}", fix)
    else:
        found = Finding(Status.OK, "the watcher is not running; the next hook event starts it")
    yield found._replace(data=data)


def status_line(subject: Subject) -> Iterator[Finding]:
    commands: dict[str, str] = {}
    project_file = None
    for project in dict.fromkeys((None, subject.project)):
        with suppress(VeeryError):  # the check of the hooks tells of a file that cannot be read
            found = status_line_entries(Plan(), subject.settings, project)
            commands |= {entry.path: entry.command() for entry in found if entry.command()}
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
            if not command.startswith(status_command.REUSE):
                message = f"the status line in {where} starts Python at each refresh"
                flags = "--project --statusline" if path == project_file else "--statusline"
                yield Finding(Status.NOTE, message, f"`veery setup {flags}` makes it cheaper.")
        elif " || veery " in command and shutil.which("veery"):
            message = f"veery is gone from {ours[0]}; the status line uses the one on PATH"
            yield Finding(Status.NOTE, message, "Run `veery setup --statusline`.", data=data)
        else:
            message = f"the status line in {where} runs {ours[0]}, which is not there"
            fix = "Run `veery setup --statusline`." if "/" in ours[0] else "Put veery on PATH."
            yield Finding(Status.BROKEN, message, fix, data=data)


def mcp_server(subject: Subject) -> Iterator[Finding]:
    entries: dict[str, McpEntry] = {}
    for installer, _ in subject.programs.values():
        for project in dict.fromkeys((None, subject.project)):
            with suppress(VeeryError):  # the program itself complains of a file it cannot read
                found = installer.mcp_entries(Plan(), subject.settings, project)
                entries |= {entry.draft.path: entry for entry in found}
    for path, entry in entries.items():
        if (command := entry.command()) and is_own_server(command):
            where, data = paths.tilde(path), {"path": path, "command": command}
            if shutil.which(command[0]):
                yield Finding(Status.OK, f"the MCP server is registered in {where}", data=data)
            else:
                message = f"the MCP server in {where} runs {command[0]}, which is not there"
                fix = "Run `veery setup --mcp`." if "/" in command[0] else "Put veery on PATH."
                yield Finding(Status.BROKEN, message, fix, data=data)


def teams(subject: Subject) -> Iterator[Finding]:
    warnings: list[str] = []
    for place, joined in membership.everywhere(warnings.append):
        team = members.cached(place.repository, warnings.append)
        about = f"the team of {place.project}"
        if team.error or not team.synced_at:
            fix = f"Run `veery team sync` in {paths.tilde(place.worktree)}."
            yield Finding(Status.NOTE, f"{about}: {team.error or 'not synced yet'}", fix)
        else:
            others, age = count(len(team.members), "member"), span(time.time() - team.synced_at)
            message = f"{about} has {others} besides {joined.name}, as of {age} ago"
            yield Finding(Status.OK, message, details=team.warnings)
    yield from (Finding(Status.NOTE, warning) for warning in warnings)
