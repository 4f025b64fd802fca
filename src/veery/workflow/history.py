"""The log of each worktree's workflow: one line of JSON for each entry."""

import os
from contextlib import suppress

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.times import iso
from veery.store.format import Format
from veery.system import files, paths
from veery.workflow import store

_FORMAT = Format("workflow/{key}.log", Json)
_MAX_BYTES = 256 << 10  # for the log, and again for its one predecessor
_MAX_TEXT = 1000


def write(worktree: str, at: float, owner: str | None, kind: str, text: str) -> None:
    entry = {"at": iso(at), "kind": kind, "text": one_line(text, _MAX_TEXT), "owner": owner}
    path = _FORMAT.path(paths.key(worktree))
    files.append(path, _FORMAT.encode(entry))
    # Under a lock, or the second of two writers would move a fresh log over the full one.
    with suppress(files.LockHeld, FileNotFoundError):
        if os.path.getsize(path) >= _MAX_BYTES:
            with files.lock(paths.state("locks", "workflow-log"), 0):
                files.append_capped(path, b"", _MAX_BYTES)


def read(worktree: str) -> list[Json]:
    """The log's entries, oldest first."""
    entries: list[Json] = []
    for suffix in ("log.1", "log"):
        with suppress(FileNotFoundError, NotADirectoryError):
            entries += loose.objects(files.read_bytes(store.path(worktree, suffix)).split(b"\n"))
    keys = ("at", "kind", "text", "owner")
    return [{key: loose.text(entry, key) or None for key in keys} for entry in entries]
