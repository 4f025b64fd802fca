"""One package for each agent program. Nothing outside knows their names or formats.

A package has a module for each role, imported only when that role is needed: `reader` (the
Protocol in `reading`), `installer` (in `installing`) and `driver` (in `driving`).
"""

from types import ModuleType

TYPE_CHECKING = False  # `typing` is too slow for the status line to import
if TYPE_CHECKING:
    from typing import Any

PROGRAMS = ("claude", "codex", "gemini", "opencode")
WITH_STATUS_LINE = "claude"  # it has the roles in `status_lines` as well
WITH_LOOPS = "claude"  # its role `loops` reads these files of a worktree
LOOP_FILES = (".claude/loop-state.json", ".claude/ralph-loop.local.md")


def role(program: str, module: str) -> "Any":
    """The object that a program's `module` exports under that name in capitals."""
    return getattr(_module(program, module), module.upper())


def simulation() -> ModuleType:
    """The program that the demo's agents stand in for: its `COMMAND`, `VERSION` and `Puppet`."""
    return _module("claude", "puppet")


def _module(program: str, name: str) -> ModuleType:
    return __import__(f"{__name__}.{program}.{name}", fromlist=[name.upper()])
