"""The files `sharing/KEY.KIND.json` in the state folder, each about a worktree or a repository.

One listing tells what there is, so that a look at the fleet opens nothing in vain.
"""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress

from veery.model import loose
from veery.model.checkout import Checkout
from veery.model.errors import Damaged, VeeryError
from veery.model.loose import Json
from veery.store import versioned
from veery.system import files, paths
from veery.system.memo import until_changed

VERSION = 1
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

Warn = Callable[[str], None]


def repository(checkout: Checkout) -> str:
    """What a repository's files go by. Outside git, that is the folder."""
    return checkout.common_dir or checkout.worktree


def name(subject: str, kind: str) -> str:
    return f"{paths.key(subject)}.{kind}.json"


def folder() -> str:
    return paths.state("sharing")


def path(subject: str, kind: str) -> str:
    return f"{folder()}/{name(subject, kind)}"


def names() -> set[str]:
    with suppress(OSError):
        return set(files.names_in(folder()))
    return set()


def has(subject: str, kind: str) -> bool:
    return files.modified_at(path(subject, kind)) is not None


@until_changed
def _load(file: str) -> Json:
    return versioned.load(file, VERSION) or {}


def _read(file: str, warn: Warn) -> Json:
    try:
        return _load(file)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except VeeryError as error:
        warn(error.cause)
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
    return {}


def read(subject: str, kind: str, warn: Warn) -> Json:
    """Empty if it is absent or unreadable. The result is shared: do not change it."""
    return _read(path(subject, kind), warn)


def read_each(subjects: Iterable[str], kind: str, warn: Warn) -> list[Json]:
    within = folder()
    return [_read(f"{within}/{name(subject, kind)}", warn) for subject in subjects]


def subjects(kind: str) -> list[str]:
    """The worktrees or repositories that have a file of this kind."""
    found = (name for name in sorted(names()) if name.endswith(f".{kind}.json"))
    stored = (_read(f"{folder()}/{name}", lambda _: None) for name in found)
    return [subject for each in stored if (subject := loose.text(each, "subject"))]


def write(subject: str, kind: str, content: Json) -> None:
    """Only a real change is written, since each wakes the watcher. Raises TooNew or OSError."""
    file, content = path(subject, kind), {**content, "subject": subject}
    try:
        if versioned.load(file, VERSION) == {**content, "version": VERSION}:
            return
    except Damaged:
        versioned.set_aside(file)
    versioned.save(file, VERSION, content)


def remove(subject: str, kind: str) -> None:
    files.remove(path(subject, kind))


def locked(subject: str, kind: str, timeout: float = 10) -> AbstractContextManager[None]:
    return files.lock(paths.state("locks", f"{kind}-{paths.key(subject)}"), timeout)


def prune() -> None:
    """Remove what is kept for folders that are gone. Only `team leave` ends a membership."""
    for kind in (ACTIVITY, UNMIRRORED, OPTED_IN, OVERLAPS):
        for subject in subjects(kind):
            if files.modified_at(subject) is None:
                remove(subject, kind)
