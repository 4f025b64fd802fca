"""The files `sharing/KEY.KIND.json` in the state folder, each about a worktree or a repository.

One listing tells what there is, so that a scan of the fleet opens nothing in vain.
"""

from contextlib import AbstractContextManager, suppress

from veery.model import loose
from veery.model.errors import Warn
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files, paths

_FORMAT = Format("sharing/{key}.json", Json, cached=True)
MIRROR = paths.ACTIVITY_FILE

# About a worktree.
ACTIVITY = "activity"
UNMIRRORED = "unmirrored"  # its mirror is behind
# About a repository.
OPTED_IN = "opted-in"
OVERLAPS = "overlaps"
JOINED = "joined"
TEAM = "team"  # what the last sync brought
URGENT = "urgent"  # a broadcast waits for a sync


def name(subject: str, kind: str) -> str:
    return f"{paths.key(subject)}.{kind}"


def names() -> set[str]:
    with suppress(OSError):
        return set(_FORMAT.list())
    return set()


def has(subject: str, kind: str) -> bool:
    return files.modified_at(_FORMAT.path(name(subject, kind))) is not None


def read(subject: str, kind: str, warn: Warn) -> Json:
    """The content, empty if it is absent or unreadable. It is shared: do not change it."""
    return _FORMAT.load(name(subject, kind), warn) or {}


def subjects(kind: str) -> list[str]:
    """The worktrees or repositories that have a file of this kind."""
    stored = (_FORMAT.load(key) or {} for key in sorted(names()) if key.endswith(f".{kind}"))
    return [subject for each in stored if (subject := loose.text(each, "subject"))]


def write(subject: str, kind: str, content: Json) -> None:
    """Write the file if that changes it: each write wakes the watcher. Raises TooNew or OSError."""
    _FORMAT.save({**content, "subject": subject}, name(subject, kind))


def remove(subject: str, kind: str) -> None:
    _FORMAT.remove(name(subject, kind))


def locked(subject: str, kind: str, timeout_s: float = 10) -> AbstractContextManager[None]:
    return files.lock(paths.state("locks", f"{kind}-{paths.key(subject)}"), timeout_s)


def prune() -> None:
    """Remove what is kept for folders that are gone. Only `team leave` ends a membership."""
    for kind in (ACTIVITY, UNMIRRORED, OPTED_IN, OVERLAPS):
        for subject in subjects(kind):
            if files.modified_at(subject) is None:
                remove(subject, kind)
