"""Finds the commands, and builds their parsers and help."""

import argparse
import importlib
import os
from types import ModuleType
from typing import NoReturn

from veery.cli import commands
from veery.cli.console import Warnings
from veery.model.errors import UsageError

# Under each heading of the help: the daily commands, and the others.
GROUPS = {
    "See who needs you": (
        "ls peek next",
        "dashboard web status why attach seen mute timeline history",
    ),
    "Start and drive agents": (
        "spawn send answer wait",
        "queue resume reply turns logs interrupt kill respawn rename",
    ),
    "Review their work and its cost, and land it": (
        "diff land delete",
        "check merge path clean overlaps usage budget",
    ),
    "Share what is going on": ("", "activity broadcast team mcp workflow log report summary watch"),
    "Set up": ("", "setup demo diagnose config project statusline watcher completion"),
}


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100, max_help_position=30)  # asking the terminal loads shutil


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, self.format_usage().strip())


def command_names() -> list[str]:
    """The commands for people. A module whose name starts with `_` is for veery itself."""
    found = os.listdir(commands.__path__[0])
    return sorted(name[:-3] for name in found if name.endswith(".py") and name[0] != "_")


def load(name: str) -> ModuleType:
    return importlib.import_module(f"{commands.__name__}.{name}")


def summary(module: ModuleType) -> str:
    return (module.__doc__ or "").partition("\n")[0]


def parser_for(name: str, module: ModuleType) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=f"veery {name}",
        description=summary(module),
        epilog=(module.__doc__ or "").partition("\n")[2].strip("\n"),
        formatter_class=_Formatter,
        allow_abbrev=False,  # an abbreviation would break when a flag is added
    )
    parser.set_defaults(warn=Warnings())
    module.arguments(parser)
    return parser


def overview(*, whole: bool) -> str:
    """The text of `veery --help`, which fits one screen, or of `veery help --all`."""
    lines = ["usage: veery [COMMAND] ...    (without a command, the dashboard)", ""]
    for heading, (daily, others) in GROUPS.items():
        described = f"{daily} {others}" if whole else daily
        lines += [heading, *(f"  {name:<11}{summary(load(name))}" for name in described.split())]
        lines += [""] if whole else [f"  {'also ' * bool(daily)}{', '.join(others.split())}"]
    more = "" if whole else "; `veery help --all` describes them all"
    return "\n".join([*lines, f"`veery COMMAND --help` has examples{more}."])


def forward(args: argparse.Namespace, argv: list[str], text: bytes | None = None) -> int | None:
    """Run a command whose targets are `HOST:NAME` on that host. None if they are here."""
    values = [getattr(args, name, None) or [] for name in ("target", "targets", "name", "names")]
    targets = [word for value in values for word in ([value] if isinstance(value, str) else value)]
    if argv[0] == "mute" or not any(":" in target for target in targets):
        return None
    from veery.operations import delegate

    return delegate.forward(argv, targets, text)
