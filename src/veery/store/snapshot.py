"""What the watcher prepares for status lines, since they cannot afford to scan for themselves.

The file with the key FLEET is for all of them; its modification time says when it was last true. A
status line asks for the facts of its worktree with a request, and gets them under the same key.
"""

import os
import time
from contextlib import suppress

from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files, paths

FACTS = Format("snapshot/{key}.v{version}.json", Json)
REQUESTS = Format("snapshot/{key}.v{version}.wanted", Json)
FLEET = "fleet"
_REQUEST_LASTS_S = 300
_RENEWED_AFTER_S = 60


def request(worktree: str) -> None:
    """Ask for a worktree's facts. As a rule this only reads. A new request wakes the watcher."""
    key = paths.key(worktree)
    asked_at = files.modified_at(REQUESTS.path(key))
    if asked_at is None or not 0 <= time.time() - asked_at < _RENEWED_AFTER_S:
        with suppress(OSError, VeeryError):
            REQUESTS.save({"worktree": worktree}, key)
            os.utime(REQUESTS.path(key))
            if asked_at is None:
                files.write_atomic(paths.state("snapshot.wanted"), b"")


def requested_keys(now: float) -> list[str]:
    """The keys of the worktrees that a status line has asked for lately. The rest is removed."""
    keys = []
    for key, path in REQUESTS.list().items():
        if now - (files.modified_at(path) or 0) < _REQUEST_LASTS_S:
            keys.append(key)
        else:
            FACTS.remove(key)
            REQUESTS.remove(key)
    return keys


def settings_stamp(worktree: str) -> list[str]:
    """A value that changes when the status line's settings may have."""
    sources = (paths.config_file(), os.path.join(worktree, paths.PROJECT_FILE))
    names = sorted(name for name in os.environ if name.startswith("VEERY_STATUSLINE_"))
    return [*map(files.stamp, sources), *(f"{name}={os.environ[name]}" for name in names)]
