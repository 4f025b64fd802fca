"""The parts of `veery setup`. To add one, write its function and list it here."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from veery.install.hooks import plan_hooks
from veery.install.mcp_server import plan_mcp_server
from veery.install.request import Request
from veery.install.slash_commands import plan_slash_commands, plan_warning_hook
from veery.install.statusline import plan_status_line
from veery.install.tmux_keys import plan_keys
from veery.store.plan import Plan


class Part(NamedTuple):
    """`plan` writes nothing itself. It plans the undo instead when the request says `remove`."""

    plan: Callable[[Plan, Request], None]
    flag: str = ""  # without its dashes; a part that has none is always installed
    help: str = ""


PARTS = (
    Part(plan_hooks),
    Part(plan_slash_commands),
    Part(plan_status_line, "statusline", "the status line too; one that you have stays part of it"),
    Part(plan_mcp_server, "mcp", "also register the MCP server, by which agents see each other"),
    Part(plan_warning_hook, "overlaps", "also warn an agent before it edits an overlapping file"),
    Part(plan_keys, "tmux", "also bind tmux keys: prefix N for `next`, prefix V for the dashboard"),
)


def make_plan(request: Request, flags: Collection[str] = ()) -> Plan:
    """Flags add parts to an installation, and narrow a removal, which otherwise takes all."""
    plan = Plan()
    for part in PARTS:
        if part.flag in flags or not (flags if request.remove else part.flag):
            part.plan(plan, request)
    return plan
