"""Checks the MCP server's registration, and the team."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.protocols.installer import McpEntry
from veery.diagnose.finding import Finding, Status, Subject
from veery.install.mcp_server import is_ours
from veery.model.errors import VeeryError
from veery.model.text import count
from veery.model.times import span
from veery.sharing.team import members, membership
from veery.store.plan import Plan
from veery.system import paths


def mcp_server(subject: Subject) -> Iterator[Finding]:
    entries: dict[str, McpEntry] = {}
    for installer, _ in subject.programs.values():
        for project in dict.fromkeys((None, subject.project)):
            with suppress(VeeryError):  # the program itself complains of a file it cannot read
                found = installer.mcp_entries(Plan(), subject.settings, project)
                entries |= {entry.draft.path: entry for entry in found}
    for path, entry in entries.items():
        if (command := entry.command()) and is_ours(command):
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
