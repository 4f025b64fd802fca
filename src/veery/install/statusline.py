"""The part of `setup` that installs the status line."""

from veery.agents import WITH_STATUS_LINE, role
from veery.agents.protocols.statusline import StatusLineEntry, StatusLineSettings
from veery.config.settings import Settings
from veery.install.request import Request
from veery.model import status_command
from veery.store.plan import Plan


def slots(plan: Plan, settings: Settings, project: str | None) -> list[StatusLineEntry]:
    find: StatusLineSettings = role(WITH_STATUS_LINE, "slots")
    return find(plan, settings, project)


def plan_status_line(plan: Plan, request: Request) -> None:
    if WITH_STATUS_LINE not in request.programs:
        if not request.remove:
            plan.notes.append(f"Only {WITH_STATUS_LINE} has a status line that veery can fill.")
        return
    for slot in slots(plan, request.settings, request.project):
        ours = status_command.parse(slot.command())
        earlier = ours[1] if ours else slot.command()
        if not request.remove:
            command = status_command.compose(
                request.executable, earlier, inherit=bool(request.project)
            )
            kept = ", which runs the one that was there as a segment" if earlier else ""
            slot.install(command, f"install veery's status line{kept}")
        elif ours:
            summary = "put the earlier status line back" if earlier else "take the status line out"
            slot.restore(earlier, summary)
