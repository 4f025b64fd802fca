"""What the user asked of `veery setup`."""

from typing import NamedTuple

from veery.agents.protocols.installer import Installation, Installer, installers
from veery.config.settings import Settings
from veery.install import script


class Program(NamedTuple):
    installer: Installer
    found: Installation


class Request(NamedTuple):
    settings: Settings
    programs: dict[str, Program]
    project: str | None = None  # the top folder of a checkout; None for the user's own settings
    remove: bool = False
    mcp_options: tuple[str, ...] = ()

    @property
    def executable(self) -> str:
        """The veery to register. A project's files are shared, so they name no path."""
        return ("" if self.project else script.own_executable()) or "veery"


def find_programs(settings: Settings, names: list[str] | None = None) -> dict[str, Program]:
    """The programs named, or else those on this machine, or else the first that veery knows."""
    every = {
        name: Program(installer, installer.find(settings))
        for name, installer in installers().items()
        if not names or name in names
    }
    chosen = {name: program for name, program in every.items() if names or program.found.present}
    return chosen or dict([next(iter(every.items()))])
