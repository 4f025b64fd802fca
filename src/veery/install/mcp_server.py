"""The part of `setup` that registers the MCP server."""

import os

from veery.agents.protocols.installer import MCP_NAME, McpEntry
from veery.install.request import Request
from veery.model.errors import VeeryError
from veery.store.plan import Plan
from veery.system import paths

CONTROL = "--allow-control"


def is_ours(command: list[str]) -> bool:
    return command[1:2] == ["mcp"] and os.path.basename(command[0]) == "veery"


def plan_mcp_server(plan: Plan, request: Request) -> None:
    for installer, _ in request.programs.values():
        try:
            entries = installer.mcp_entries(plan, request.settings, request.project)
        except VeeryError as error:
            if not request.remove:
                raise
            plan.notes.append(f"{error.cause}. If it registers the MCP server, that stays.")
            continue
        for entry in entries:
            _plan_entry(plan, request, entry)


def _plan_entry(plan: Plan, request: Request, entry: McpEntry) -> None:
    present = entry.command()
    if present is not None and not is_ours(present):
        where = paths.tilde(entry.draft.path)
        plan.notes.append(f"The MCP server `{MCP_NAME}` in {where} is your own, so it stays.")
    elif request.remove:
        if present:
            entry.remove()
            entry.draft.summary.append("take the MCP server out")
    else:
        options = (present or [])[2:]
        options += [CONTROL] * (request.allow_control and CONTROL not in options)
        if (command := [request.executable, "mcp", *options]) != present:
            entry.put(command)
            control = ", with the tools that control workers" * (CONTROL in options)
            entry.draft.summary.append(f"register the MCP server `{MCP_NAME}`{control}")
