"""The trimmed hook events, in the order in which they were folded.

The journal is a few numbered files of JSON lines; the oldest goes as a new one begins. Whoever
needs events keeps a cursor, and asks for those after it.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from veery.model import loose
from veery.model.events import Event, event_from_json, event_to_json
from veery.system import files, paths

VERSION = 1
SEGMENT_SIZE = 2 << 20
_SEGMENTS = 4

Cursor = tuple[int, int]  # a segment's number, and an offset in it
START: Cursor = (0, 0)


def _path(segment: int) -> str:
    return paths.state("journal", f"{segment:08}.v{VERSION}.jsonl")


def _segments() -> list[int]:
    numbers = (n.removesuffix(f".v{VERSION}.jsonl") for n in files.names_in(paths.state("journal")))
    return sorted(int(number) for number in numbers if number.isdecimal())


def cursor_in(stored: loose.Json) -> Cursor:
    segment, offset = stored["cursor"]
    return int(segment), int(offset)


def end() -> Cursor:
    segment = max(_segments(), default=0)
    try:
        return segment, os.stat(_path(segment)).st_size
    except (FileNotFoundError, NotADirectoryError):
        return segment, 0


def append(events: Sequence[Event]) -> None:
    """Only under the folding lock."""
    if not events:
        return
    segment, size = end()
    if size >= SEGMENT_SIZE:
        segment += 1
        for old in _segments()[: 1 - _SEGMENTS]:
            files.remove(_path(old))
    lines = (json.dumps(event_to_json(event), separators=(",", ":")) for event in events)
    # The leading line break keeps these apart from a line that a crash cut short.
    files.append(_path(segment), ("\n" + "\n".join(lines) + "\n").encode())


def after(cursor: Cursor = START) -> Iterator[tuple[Event, Cursor]]:
    """Each event after `cursor`, with the cursor to go on from."""
    if cursor > end():  # the journal has been removed, and has begun again
        cursor = START
    for segment in _segments():
        if segment < cursor[0]:
            continue
        with suppress(FileNotFoundError), files.open_regular(_path(segment)) as file:
            offset = file.seek(cursor[1] if segment == cursor[0] else 0)
            for line in file:
                offset += len(line)
                if len(line) > 1 and line.endswith(b"\n"):
                    try:
                        event = event_from_json(loose.parse_object(line))
                    except (ValueError, TypeError):
                        continue
                    yield event, (segment, offset)
