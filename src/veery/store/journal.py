"""The trimmed hook events, in the order in which they were taken from the spool.

The journal is a few numbered files of JSON lines; the oldest goes as a new one begins. Whoever
needs events keeps a cursor, and asks for those after it.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from veery.model.errors import VeeryError, Warn
from veery.model.events import Event
from veery.store.format import Format
from veery.system import files

_FORMAT = Format("journal/{key}.v{version}.jsonl", Event)
SEGMENT_SIZE = 2 << 20
_SEGMENTS = 4
_LOCK_TIMEOUT_S = 0.5


class Cursor(NamedTuple):
    segment: int
    offset: int


class Bookmark(NamedTuple):
    """A cursor as it is stored."""

    cursor: Cursor


START = Cursor(0, 0)
_BOOKMARKS = Format("journal/{key}.cursor.json", Bookmark, lock="{key}")


def _path(segment: int) -> str:
    return _FORMAT.path(f"{segment:08}")


def _segments() -> list[int]:
    return sorted(int(key) for key in _FORMAT.list() if key.isdecimal())


def end() -> Cursor:
    segment = max(_segments(), default=0)
    try:
        return Cursor(segment, os.stat(_path(segment)).st_size)
    except (FileNotFoundError, NotADirectoryError):
        return Cursor(segment, 0)


def append(events: Sequence[Event]) -> None:
    """Add events. The caller holds the spool's lock."""
    if not events:
        return
    segment, size = end()
    if size >= SEGMENT_SIZE:
        segment += 1
        for old in _segments()[: 1 - _SEGMENTS]:
            files.remove(_path(old))
    # The leading line break keeps these apart from a line that a crash cut short.
    files.append(_path(segment), b"\n" + b"".join(map(_FORMAT.encode, events)))


def after(cursor: Cursor = START) -> Iterator[tuple[Event, Cursor]]:
    """Each event after `cursor`, with the cursor to go on from."""
    if cursor > end():  # the journal has been removed, and has begun again
        cursor = START
    for segment in _segments():
        if segment < cursor.segment:
            continue
        with suppress(FileNotFoundError), files.open_regular(_path(segment)) as file:
            offset = file.seek(cursor.offset if segment == cursor.segment else 0)
            for line in file:
                offset += len(line)
                if len(line) > 1 and line.endswith(b"\n"):
                    try:
                        event = _FORMAT.decode(line)
                    except VeeryError:
                        continue
                    yield event, Cursor(segment, offset)


def _cursor(name: str, warn: Warn | None = None) -> Cursor:
    return (_BOOKMARKS.load(name, warn) or Bookmark(START)).cursor


def unread(name: str) -> Iterator[Event]:
    """The events that `consume` would hand over. It takes no lock, and moves no cursor."""
    return (event for event, _ in after(_cursor(name)))


def consume(name: str, handle: Callable[[list[Event]], None], warn: Warn) -> None:
    """Call `handle` with the events that are new to `name`, if there are any, in journal order.

    One process does so at a time. The cursor moves once `handle` has returned, so after a crash
    or an error it gets the same events again.
    """
    try:
        if _cursor(name, warn) == end():
            return
        with suppress(files.LockHeld), _BOOKMARKS.locked(name, _LOCK_TIMEOUT_S):
            _BOOKMARKS.save(Bookmark(cursor := _cursor(name)), name)  # refuses a newer one
            if fresh := list(after(cursor)):
                handle([event for event, _ in fresh])
                _BOOKMARKS.save(Bookmark(fresh[-1][1]), name)
    except OSError as error:
        warn(f"cannot bring the {name} up to date: {files.describe(error)}")
    except VeeryError as error:
        warn(error.cause)
