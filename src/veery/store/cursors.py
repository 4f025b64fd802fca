"""Hands each event of the journal to a named consumer, whichever process comes to do that."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from veery.model.errors import VeeryError, Warn
from veery.model.events import Event
from veery.store import journal
from veery.store.format import Format
from veery.system import files

_FORMAT = Format("journal/{key}.cursor.json", journal.Bookmark, lock="{key}")
_LOCK_TIMEOUT_S = 0.5


def _cursor(name: str, warn: Warn | None = None) -> journal.Cursor:
    return (_FORMAT.load(name, warn) or journal.Bookmark(journal.START)).cursor


def unread(name: str) -> Iterator[Event]:
    """The events that `consume` would hand over. It takes no lock, and moves no cursor."""
    return (event for event, _ in journal.after(_cursor(name)))


def consume(name: str, handle: Callable[[list[Event]], None], warn: Warn) -> None:
    """Call `handle` with the events that are new to `name`, if there are any, in journal order.

    One process does so at a time. The cursor moves once `handle` has returned, so after a crash
    or an error it gets the same events again.
    """
    try:
        if _cursor(name, warn) == journal.end():
            return
        with suppress(files.LockHeld), _FORMAT.locked(name, _LOCK_TIMEOUT_S):
            _FORMAT.save(journal.Bookmark(cursor := _cursor(name)), name)  # refuses a newer one
            if fresh := list(journal.after(cursor)):
                handle([event for event, _ in fresh])
                _FORMAT.save(journal.Bookmark(fresh[-1][1]), name)
    except OSError as error:
        warn(f"cannot bring the {name} up to date: {files.describe(error)}")
    except VeeryError as error:
        warn(error.cause)
