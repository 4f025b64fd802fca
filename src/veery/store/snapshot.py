"""What the watcher prepares for status lines, since they cannot afford to look for themselves.

`snapshot/fleet.json` is for all of them; its modification time says when it was last true. A
status line asks for the facts of its worktree with `KEY.wanted`, and gets them in `KEY.json`.
"""

import os
import time
from contextlib import suppress

from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.store import versioned
from veery.system import files, paths

VERSION = 1
FLEET = "fleet"
WANTED_FOR_S = 300
_RENEWED_AFTER_S = 60


def _path(name: str, suffix: str = "json") -> str:
    """With the version in it, so that neither of two releases meets the other's files."""
    return paths.state("snapshot", f"{name}.v{VERSION}.{suffix}")


def read(name: str) -> Json:
    """`name` is FLEET or a worktree's key. Empty for whatever cannot be used."""
    try:
        return versioned.load(_path(name), VERSION) or {}
    except (OSError, VeeryError):
        return {}


def write(name: str, content: Json) -> None:
    versioned.save(_path(name), VERSION, content)


def confirm(name: str) -> None:
    os.utime(_path(name))


def confirmed_at(name: str) -> float:
    return files.modified_at(_path(name)) or 0


def remove(name: str) -> None:
    files.remove(_path(name))


def want(worktree: str) -> None:
    """As a rule this only reads. It wakes the watcher for a worktree that is new to it."""
    path = _path(paths.key(worktree), "wanted")
    asked_at = files.modified_at(path)
    if asked_at is None or not 0 <= time.time() - asked_at < _RENEWED_AFTER_S:
        with suppress(OSError):
            versioned.save(path, VERSION, {"worktree": worktree})
            if asked_at is None:
                files.write_atomic(paths.state("snapshot.wanted"), b"")


def wanted_keys(now: float) -> list[str]:
    """Those of the worktrees that a status line has asked for lately. The rest is removed."""
    keys = []
    for name in files.names_in(paths.state("snapshot")):
        key, _, suffix = name.partition(f".v{VERSION}.")
        if suffix == "wanted":
            if now - (files.modified_at(_path(key, suffix)) or 0) < WANTED_FOR_S:
                keys.append(key)
            else:
                remove(key)
                files.remove(_path(key, suffix))
    return keys


def wanted_worktree(key: str) -> str | None:
    try:
        worktree = (versioned.load(_path(key, "wanted"), VERSION) or {}).get("worktree")
    except (OSError, VeeryError):
        return None
    return worktree if isinstance(worktree, str) else None


def stamp(path: str) -> str:
    """It changes when the file does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def settings_stamp(worktree: str) -> list[str]:
    """It changes when the status line's settings may have."""
    sources = (paths.config_file(), os.path.join(worktree, paths.PROJECT_FILE))
    names = sorted(name for name in os.environ if name.startswith("VEERY_STATUSLINE_"))
    return [*map(stamp, sources), *(f"{name}={os.environ[name]}" for name in names)]
