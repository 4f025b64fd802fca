"""Adds veery to the settings of other programs, or takes it out again."""

import difflib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from veery.agents import PROGRAMS
from veery.config.settings import Settings
from veery.install import apply, parts
from veery.install.request import Request, find_programs
from veery.model.errors import UsageError, VeeryError, Warn, ignore
from veery.sharing import mirror, store
from veery.store.plan import Draft, Plan, Step
from veery.system import checkout
from veery.watcher import control

AGENTS = PROGRAMS
OPTIONAL_PARTS = {part.flag: part.help for part in parts.PARTS if part.flag}


class SetupOptions(NamedTuple):
    parts: Sequence[str] = ()  # of OPTIONAL_PARTS; they also narrow a removal
    agents: Sequence[str] = ()  # of AGENTS; by default, those on this machine
    project: bool = False  # the current project's settings, and not the user's
    remove: bool = False
    allow_control: bool = False
    allow_land: bool = False


class FileChange(NamedTuple):
    path: str
    action: str  # create, edit or delete
    summary: list[str]
    diff: str


class SetupChanges(NamedTuple):
    applied: bool
    changes: list[FileChange]
    steps: list[str]
    notes: list[str]

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.steps)

    def covers(self, other: "SetupChanges") -> bool:
        """Whether `other` does nothing that this summary does not name."""
        shown = [change[:3] for change in self.changes]
        return {*other.steps} <= {*self.steps} and all(c[:3] in shown for c in other.changes)


def setup(
    options: SetupOptions,
    *,
    dry_run: bool = False,
    confirm: Callable[[SetupChanges], bool] | None = None,
    warn: Warn = ignore,
) -> SetupChanges:
    """Make the changes. `confirm` is shown them first, if there are any, and can decline."""
    if unknown := {*options.parts} - {*OPTIONAL_PARTS} | {*options.agents} - {*AGENTS}:
        raise UsageError(f"setup does not know {', '.join(sorted(unknown))}")
    allowed = ("--allow-control",) * options.allow_control + ("--allow-land",) * options.allow_land
    if allowed and ("mcp" not in options.parts or options.remove):
        raise UsageError(f"{allowed[0]} is for registering the MCP server", "Use it with --mcp.")
    settings = Settings.load(warn=warn).require_readable()
    project = checkout.here().worktree if options.project else None
    programs = find_programs(settings, list(options.agents))
    request = Request(settings, programs, project, options.remove, allowed)
    plan = _plan(request, options, warn)
    files = [_describe(draft) for draft in plan.changes.values()]
    changes = SetupChanges(False, files, [step.summary for step in plan.steps], plan.notes)
    if dry_run:
        return changes
    if plan and confirm and not confirm(changes):
        raise VeeryError("Nothing was changed.", code="declined")
    if plan:
        apply.apply(plan, lambda: _plan(request, options, warn))
    if not options.remove:
        control.ensure()
    elif not (options.project or options.parts or options.agents):
        control.stop(hold=False)
    return changes._replace(applied=bool(plan))


def hooks_are_missing(settings: Settings) -> bool:
    with suppress(VeeryError, OSError):
        return any(
            registration.missing
            for installer, found in find_programs(settings, None).values()
            for registration in installer.registrations(settings, found, None)
        )
    return False


def _plan(request: Request, options: SetupOptions, warn: Warn) -> Plan:
    plan = parts.make_plan(request, options.parts)
    if not request.project:
        return plan
    place = checkout.locate(request.project)
    opted_in = mirror.is_opted_in(place)
    if not options.remove and not opted_in:
        summary = f"mirror each worktree's activity to {store.MIRROR}, which git will ignore"
        plan.steps.append(Step(summary, lambda: mirror.opt_in(place, warn)))
    elif options.remove and opted_in and not (options.parts or options.agents):
        summary = f"stop mirroring the activity to {store.MIRROR}"
        plan.steps.append(Step(summary, lambda: mirror.opt_out(place)))
    return plan


def _describe(draft: Draft) -> FileChange:
    before, after = (
        re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r")) if text else []
        for text in (draft.before, draft.text)
    )
    diff = difflib.unified_diff(before, after, draft.path, draft.path, n=2, lineterm="")
    action = "create" if draft.before is None else "delete" if draft.text is None else "edit"
    return FileChange(draft.path, action, draft.summary, "" if draft.generated else "\n".join(diff))
