"""Settings for worktrees and their checks."""

import re

from veery.config.setting import (
    Setting,
    boolean,
    folders,
    positive_number,
    string,
    strings,
    whole_number,
)

_MAX_PORTS = 20


def _folder(value: object) -> str:
    return "".join(folders([string(value)]))


def _port_names(value: object) -> tuple[str, ...]:
    if isinstance(value, bool) or (str(value).isdecimal() and int(str(value)) <= _MAX_PORTS):
        numbers = range(1, (value if isinstance(value, bool) else int(str(value))) + 1)
        return tuple("PORT" if number == 1 else f"PORT_{number}" for number in numbers)
    names = strings(value) if isinstance(value, str | list) else ("",)
    if len(names) > _MAX_PORTS or not all(re.fullmatch(r"(?a)[^\W\d]\w*", n) for n in names):
        raise ValueError(f'up to {_MAX_PORTS} variables, such as ["PORT", "DB_PORT"], or a number')
    return tuple(dict.fromkeys(names))


WORKTREE_ROOT = Setting(
    "worktree.root",
    "",
    _folder,
    "Where worktrees go, in place of `~/.local/share/veery/worktrees`.",
)
COPY: Setting[tuple[str, ...]] = Setting(
    "worktree.copy",
    (),
    strings,
    "Files, folders and globs to copy into a new worktree, such as `.env`.",
    per_project=True,
)
SETUP = Setting(
    "worktree.setup",
    "",
    string,
    "A shell command to run in a new worktree. One from a project's file needs your approval.",
    per_project=True,
)
SETUP_TIMEOUT = Setting(
    "worktree.setup_timeout_minutes",
    30.0,
    positive_number,
    "How long that command may take.",
    per_project=True,
)
_CACHES = """.venv venv node_modules __pycache__ *.pyc *.egg-info .pytest_cache .mypy_cache
.ruff_cache .hypothesis .tox .nox .gradle .next .turbo .parcel-cache .eslintcache .DS_Store"""
DISPOSABLE: Setting[tuple[str, ...]] = Setting(
    "worktree.disposable",
    tuple(_CACHES.split()),
    strings,
    "Ignored files and folders that `clean` may delete with a worktree, as names or globs.",
    per_project=True,
)
PORTS: Setting[tuple[str, ...]] = Setting(
    "worktree.ports",
    (),
    _port_names,
    "Variables that get a free port in each worktree. A number stands for `PORT`, `PORT_2`, ….",
    per_project=True,
)
CHECK = Setting(
    "worktree.check",
    "",
    string,
    "A shell command that must pass before work lands. A project's needs your approval.",
    per_project=True,
)
CHECK_TIMEOUT = Setting(
    "worktree.check_timeout_minutes",
    30.0,
    positive_number,
    "How long the check may take.",
    per_project=True,
)
CHECK_AFTER_TURN = Setting(
    "worktree.check_after_turn",
    False,
    boolean,
    "Whether the watcher runs the check whenever a turn ends with changes.",
    per_project=True,
)
MAX_CHECKS = Setting("worktree.max_checks", 2, whole_number(1, 100), "How many checks run at once.")
