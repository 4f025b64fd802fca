"""What the watcher prepares for status lines, since they cannot afford to scan for themselves.

The file with the key FLEET is for all of them. A status line asks for the facts of its worktree
with a request, and gets them under the same key. A shell can compare only the times of files. So
facts are written only when they change, and an empty file beside them is dated to when they expire.
"""

import os
import time
from contextlib import suppress

from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files, paths

FOLDER = "snapshot"
FACTS = Format(FOLDER + "/{key}.v{version}.json", Json)
REQUESTS = Format(FOLDER + "/{key}.v{version}.wanted", Json)
FLEET = "fleet"
FRESH_FOR_S = 30
_REQUEST_LASTS_S = 300
_LINE_LASTS_S = 86400  # one that is kept for the shell


def asked_file(key: str) -> str:
    """It is dated to the last refresh of a status line in that worktree."""
    return paths.state(FOLDER, f"{key}.asked")


def expiry_file(key: str) -> str:
    return paths.state(FOLDER, f"{key}.expiry")


def confirm(key: str, at: float) -> None:
    """The facts were true at that time."""
    files.touch(expiry_file(key), at + FRESH_FOR_S)


def is_fresh(key: str) -> bool:
    return 0 < (files.modified_at(expiry_file(key)) or 0) - time.time() <= 2 * FRESH_FOR_S


def request(worktree: str) -> None:
    """Ask for a worktree's facts. A new request wakes the watcher."""
    key = paths.key(worktree)
    with suppress(OSError, VeeryError):
        files.touch(asked_file(key), time.time())
        if not os.path.exists(REQUESTS.path(key)):
            REQUESTS.save({"worktree": worktree}, key)
            files.write_atomic(paths.state("snapshot.wanted"), b"")


def prune(now: float) -> None:
    """Remove the requests and the facts that no status line has asked for lately."""
    for name in (name for name in files.names_in(paths.state(FOLDER)) if name.startswith("line-")):
        if now - (files.modified_at(line := paths.state(FOLDER, name)) or 0) > _LINE_LASTS_S:
            files.remove(line)
    for key, path in REQUESTS.list().items():
        asked_at = files.modified_at(asked_file(key)) or files.modified_at(path) or 0
        if now - asked_at >= _REQUEST_LASTS_S:
            FACTS.remove(key)
            REQUESTS.remove(key)
            for file in (asked_file(key), expiry_file(key)):
                files.remove(file)


def settings_files(worktree: str) -> list[str]:
    return [paths.config_file(), os.path.join(worktree, paths.PROJECT_FILE)]


def settings_stamp(worktree: str) -> list[str]:
    """A value that changes when the status line's settings may have."""
    names = sorted(name for name in os.environ if name.startswith("VEERY_STATUSLINE_"))
    stamps = map(files.stamp, settings_files(worktree))
    return [*stamps, *(f"{name}={os.environ[name]}" for name in names)]
