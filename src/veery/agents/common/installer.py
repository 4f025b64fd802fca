"""What the installers of several programs have in common."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator

from veery.agents.protocols.installer import Installation, Registration, version_output
from veery.agents.settings import hook_table
from veery.config.settings import Settings
from veery.model.errors import UsageError, VeeryError
from veery.model.loose import Json
from veery.store.json_draft import JsonDraft
from veery.store.plan import PRIVATE, SHARED, Draft, Plan
from veery.system import paths


class CommonInstaller(ABC):
    name: str
    title: str
    command: str
    caveat: str
    events: tuple[str, ...]
    hook_file: str  # within the program's folder
    hookless_flags: tuple[str, ...] = ()

    @abstractmethod
    def own_folder(self) -> str:
        """That of the user's own settings."""

    @abstractmethod
    def registered(self, draft: Draft) -> set[str]:
        """The events for which this file has the hook, as this version of veery writes it."""

    def obstacles(self, project: str | None) -> Iterator[VeeryError]:
        """The settings that keep the hook from running."""
        return iter(())

    def find(self, settings: Settings) -> Installation:
        executable = shutil.which(self.name) or ""
        said = version_output(executable) if executable else ""
        version = re.search(r"(?m)^(?:[\w-]+ )?v?(\d+\.\d+\.\d+)\S*\s*$", said)
        configured = os.path.isdir(self.own_folder())
        return Installation(executable, version[1] if version else "", configured)

    def caveats(self, found: Installation, project: str | None) -> list[str]:
        return [self.caveat]

    def folder(self, project: str | None) -> str:
        return os.path.join(project, f".{self.name}") if project else self.own_folder()

    def file(self, plan: Plan, project: str | None, name: str) -> Draft:
        folder = self.folder(project)
        own = (os.path.realpath(self.own_folder()), os.path.realpath(self.folder(paths.home())))
        if project and os.path.realpath(folder) in own:
            raise UsageError(
                f"{folder} holds your own settings, not a project's",
                "Run this in the project's folder, or leave out --project.",
            )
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
        return [
            Registration(
                path,
                registered=tuple(sorted(own | local)),
                missing=tuple(event for event in self.events if event not in own | local),
                obstacles=tuple(obstacles),
                project_only=bool(local),
            )
        ]


class TableInstaller(CommonInstaller):
    """For a program whose hooks are in a `hook_table`."""

    comments = False
    handler: Json

    def settings_file(self, plan: Plan, project: str | None) -> JsonDraft:
        return JsonDraft(self.file(plan, project, self.hook_file), comments=self.comments)

    def add_hooks(
        self, plan: Plan, settings: Settings, found: Installation, project: str | None
    ) -> None:
        hook_table.register(self.settings_file(plan, project), self.events, self.handler)

    def remove_hooks(self, plan: Plan, settings: Settings, project: str | None) -> None:
        hook_table.unregister(self.settings_file(plan, project))

    def registered(self, draft: Draft) -> set[str]:
        return hook_table.registered(JsonDraft(draft, comments=self.comments), self.command)
