"""Finds the commands, and builds their parsers and help."""

import argparse
import importlib
import os
from types import ModuleType

from veery.cli import commands


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100, max_help_position=30)  # asking the terminal loads shutil


def command_names() -> list[str]:
    """Those for people. A module whose name starts with `_` is a command that veery runs itself."""
    found = os.listdir(commands.__path__[0])
    return sorted(name[:-3] for name in found if name.endswith(".py") and name[0] != "_")


def load(name: str) -> ModuleType:
    return importlib.import_module(f"{commands.__name__}.{name}")


def summary(module: ModuleType) -> str:
    return (module.__doc__ or "").partition("\n")[0]


def parser_for(name: str, module: ModuleType) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"veery {name}",
        description=summary(module),
        epilog=(module.__doc__ or "").partition("\n")[2].strip("\n"),
        formatter_class=_Formatter,
        allow_abbrev=False,  # an abbreviation would break when a flag is added
    )
    module.arguments(parser)
    return parser


def overview() -> str:
    lines = [f"  {name:<12}{summary(load(name))}" for name in command_names()]
    return "\n".join(
        [
            "usage: veery [COMMAND] ...",
            "",
            "The true state of every coding agent. Without a command, it opens the dashboard.",
            "",
            "commands:",
            *lines,
            "",
            "examples:",
            "  veery ls                                      who works, and who needs you",
            '  veery spawn tax --worktree --prompt "Tax"     an agent on a branch of its own',
            "  veery demo                                    try it without any agent",
            "",
            "`veery COMMAND --help` has the options and examples.",
        ]
    )
