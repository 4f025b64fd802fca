"""The parts of `setup` that install the slash commands, and the hook that warns of overlaps."""

from veery.agents.protocols.slash_commands import PROGRAM, slash_commands
from veery.install.request import Request
from veery.store.plan import Plan


def _executable(request: Request) -> str | None:
    return None if request.remove else request.executable


def plan_slash_commands(plan: Plan, request: Request) -> None:
    if PROGRAM in request.programs:
        slash_commands().slash_commands(
            plan, request.settings, request.project, _executable(request)
        )


def plan_warning_hook(plan: Plan, request: Request) -> None:
    if PROGRAM in request.programs:
        slash_commands().warning_hook(plan, request.settings, request.project, _executable(request))
    elif not request.remove:
        plan.notes.append(f"Only {PROGRAM} can be warned of overlaps.")
