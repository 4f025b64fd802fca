"""How veery hooks itself into an agent program."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from veery.agents import PROGRAMS, role
from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.store.plan import Draft, Plan

HOOK_SCRIPT = ".local/share/veery/hook.sh"  # within the home folder, whatever XDG says
MCP_NAME = "veery"


class Installation(NamedTuple):
    executable: str = ""  # empty if it was not found
    version: str = ""  # empty if it would not say
    configured: bool = False  # it has a config folder, so it may be in use under another name

    @property
    def present(self) -> bool:
        return bool(self.executable) or self.configured


class Registration(NamedTuple):
    """The hook as one account of a program sees it, in one folder."""

    path: str  # the account's own file
    registered: tuple[str, ...] = ()  # events
    missing: tuple[str, ...] = ()  # those that `veery setup` would add or bring up to date
    unsupported: tuple[str, ...] = ()  # registered, but unknown to the installed version
    obstacles: tuple[VeeryError, ...] = ()  # unreadable files, and settings that turn hooks off
    notes: tuple[str, ...] = ()  # what else keeps it from working at its best
    project_only: bool = False  # that file has no entry, so all this is about the project's


class McpEntry(Protocol):
    """The place for the server `MCP_NAME` in one file."""

    draft: Draft

    def command(self) -> list[str] | None:
        """The entry's command: None if there is no entry, and empty if it has no command."""

    def put(self, command: Sequence[str]) -> None:
        """Set the entry's command. What else the user has set in it stays."""

    def remove(self) -> None: ...


class Installer(Protocol):
    """Edits a program's settings: those of the checkout `project`, or with None the user's."""

    title: str
    command: str  # what is registered: see `hook_command`
    hookless_flags: tuple[str, ...]  # an agent that is started with one of these runs no hooks

    def find(self, settings: Settings) -> Installation:
        """The installed program. This runs it, to ask for its version."""

    def caveats(self, found: Installation, project: str | None) -> list[str]:
        """The notes that someone who sets the program up should read."""

    def add_hooks(
        self, plan: Plan, settings: Settings, found: Installation, project: str | None
    ) -> None: ...

    def remove_hooks(self, plan: Plan, settings: Settings, project: str | None) -> None: ...

    def registrations(
        self, settings: Settings, found: Installation, project: str | None
    ) -> list[Registration]:
        """The hook's state in each account. This only reads, and never raises for a bad file."""

    def mcp_entries(self, plan: Plan, settings: Settings, project: str | None) -> list[McpEntry]:
        """The MCP server's entry in each file in which it belongs."""


def installers() -> dict[str, Installer]:
    return {program: role(program, "installer") for program in PROGRAMS}
