"""What the installers of several programs have in common."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.common.program import Program
from veery.agents.protocols.installer import Installation, Installer, Registration
from veery.agents.settings import hook_table
from veery.config.settings import Settings
from veery.model.errors import UsageError, VeeryError
from veery.store.json_draft import JsonDraft
from veery.store.plan import PRIVATE, SHARED, Draft, Plan
from veery.system import paths, programs

_VERSION = r"^(?:[\w-]+ )?v?(\d+\.\d+\.\d+)\S*\s*$"


def find_installation(executable: str | None, pattern: str, folders: list[str]) -> Installation:
    """It runs the executable. `pattern` finds the version in what that prints."""
    version = None
    with suppress(VeeryError, OSError):
        if executable and not (done := programs.run([executable, "--version"], timeout=20)).code:
            version = re.search(pattern, done.out, re.MULTILINE)
    configured = any(map(os.path.isdir, folders))
    return Installation(executable or "", version[1] if version else "", configured)


def not_a_project(path: str) -> UsageError:
    fix = "Run this in the project's folder, or leave out --project."
    return UsageError(f"{path} holds your own settings, not a project's", fix)


class CommonInstaller(Installer):
    """An installer for a program with one account. By default its hooks are in a `hook_table`."""

    caveat: str
    hook_file: str  # within the program's folder
    comments = False  # whether that file may have any
    label = ""  # the hook's name, where the program takes one
    hookless_flags: tuple[str, ...] = ()

    def __init__(self, program: Program) -> None:
        self.program, self.events = program, tuple(program.events)

    def own_folder(self) -> str:
        """The folder of the user's own settings."""
        return self.program.data_folder(os.environ.get)

    def registered(self, draft: Draft) -> set[str]:
        """The events for which this file has the hook, as this version of veery writes it."""
        return hook_table.registered(JsonDraft(draft, comments=self.comments), self.command)

    def obstacles(self, project: str | None) -> Iterator[VeeryError]:
        """The settings that keep the hook from running."""
        return iter(())

    def find(self, settings: Settings) -> Installation:
        return find_installation(shutil.which(self.program.name), _VERSION, [self.own_folder()])

    def caveats(self, found: Installation, project: str | None) -> list[str]:
        return [self.caveat]

    def folder(self, project: str | None) -> str:
        return os.path.join(project, f".{self.program.name}") if project else self.own_folder()

    def file(self, plan: Plan, project: str | None, name: str) -> Draft:
        folder = self.folder(project)
        own = (os.path.realpath(self.own_folder()), os.path.realpath(self.folder(paths.home())))
        if project and os.path.realpath(folder) in own:
            raise not_a_project(folder)
        return plan.file(os.path.join(folder, name), SHARED if project else PRIVATE)

    def registrations(
        self, settings: Settings, found: Installation, project: str | None
    ) -> list[Registration]:
        own: set[str] = set()
        local: set[str] = set()
        obstacles: list[VeeryError] = []
        path = os.path.join(self.own_folder(), self.hook_file)
        try:
            own = self.registered(Draft(path))
            if project and not own:
                local = self.registered(Draft(os.path.join(self.folder(project), self.hook_file)))
            obstacles += self.obstacles(project)
        except VeeryError as error:
            obstacles.append(error)
        missing = tuple(event for event in self.events if event not in own | local)
        found_here = Registration(path, tuple(sorted(own | local)), missing)
        return [found_here._replace(obstacles=tuple(obstacles), project_only=bool(local))]

    def settings_file(self, plan: Plan, project: str | None) -> JsonDraft:
        return JsonDraft(self.file(plan, project, self.hook_file), comments=self.comments)

    def add_hooks(
        self, plan: Plan, settings: Settings, found: Installation, project: str | None
    ) -> None:
        handler = {"type": "command", "command": self.command}
        named = {"name": self.label} if self.label else {}
        hook_table.register(self.settings_file(plan, project), self.events, named | handler)

    def remove_hooks(self, plan: Plan, settings: Settings, project: str | None) -> None:
        hook_table.unregister(self.settings_file(plan, project))
