"""When each agent was in which state, as the watcher saw it: a capped file of JSON lines."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from veery.model.codec import from_json
from veery.model.errors import MALFORMED
from veery.store.format import Format
from veery.system import files, lines

_MAX_BYTES = 2 << 20  # and as much again for the file before
UNOBSERVED = "unobserved"


class Entry(NamedTuple):
    agent_id: str
    at: float
    phase: str  # empty for an event that leaves it as it is
    name: str = ""
    project: str = ""
    event: str = ""  # finished, failed, limited or landed
    note: str = ""


_FORMAT = Format("journal/timeline.v{version}.jsonl", Entry)  # a line is a list, to be short


def append(entries: Iterable[Entry]) -> None:
    if text := "".join(f"{json.dumps(entry)}\n" for entry in entries):
        files.append_capped(_FORMAT.path(), text.encode(), _MAX_BYTES)


def of(agent_id: str | None) -> list[Entry]:
    """One agent's entries or everybody's, in the order in which they were written."""
    found, start = [], json.dumps([agent_id] if agent_id else [])[:-1].encode()
    for path in (f"{_FORMAT.path()}.1", _FORMAT.path()):
        with suppress(OSError):
            for line in lines.forwards(path, 2 * _MAX_BYTES):
                if line.startswith(start):
                    with suppress(*MALFORMED):
                        found.append(from_json(Entry, json.loads(line)))
    return found
