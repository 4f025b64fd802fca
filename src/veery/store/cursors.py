"""Hands each event of the journal to a named consumer, whichever process comes to do that."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from veery.model.events import Event
from veery.store import documents, journal
from veery.system import files, paths

VERSION = 1
_LOCK_TIMEOUT_S = 0.5


def _path(name: str) -> str:
    return paths.state("journal", f"{name}.cursor.json")


def _load(name: str, warn: Callable[[str], None]) -> documents.Loaded[journal.Cursor]:
    return documents.load_lenient(_path(name), VERSION, journal.cursor_in, warn)


def unread(name: str) -> Iterator[Event]:
    """What `consume` would hand over. It takes no lock, and moves no cursor."""
    cursor = _load(name, lambda _: None).value or journal.START
    return (event for event, _ in journal.after(cursor))


def consume(name: str, handle: Callable[[list[Event]], None], warn: Callable[[str], None]) -> None:
    """Call `handle` with the events that are new to `name`, if there are any, in journal order.

    One process does so at a time. The cursor moves once `handle` has returned, so after a crash
    or an error it gets the same events again.
    """
    try:
        if (_load(name, warn).value or journal.START) == journal.end():
            return
        with suppress(files.LockHeld), files.lock(paths.state("locks", name), _LOCK_TIMEOUT_S):
            cursor, writable = _load(name, warn)
            if writable and (fresh := list(journal.after(cursor or journal.START))):
                handle([event for event, _ in fresh])
                documents.save(_path(name), VERSION, {"cursor": fresh[-1][1]})
    except OSError as error:
        warn(f"cannot bring the {name} up to date: {files.describe(error)}")
