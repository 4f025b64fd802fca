"""When each agent was in which state, as the watcher saw it: a capped file of JSON lines."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from veery.system import files, lines, paths

VERSION = 1
_LIMIT = 1 << 20  # and as much again for the file before
UNOBSERVED = "unobserved"


class Entry(NamedTuple):
    agent_id: str
    at: float
    phase: str


def _path() -> str:
    return paths.state("journal", f"timeline.v{VERSION}.jsonl")


def append(entries: Iterable[Entry]) -> None:
    if text := "".join(f"{json.dumps(entry)}\n" for entry in entries):
        files.append_capped(_path(), text.encode(), _LIMIT)


def of(agent_id: str) -> list[Entry]:
    """In the order in which they were written."""
    found, start = [], json.dumps([agent_id])[:-1].encode()
    for path in (f"{_path()}.1", _path()):
        with suppress(OSError):
            for line in lines.forwards(path, 2 * _LIMIT):
                if line.startswith(start):
                    with suppress(ValueError, TypeError):
                        _, at, phase = json.loads(line)
                        found.append(Entry(agent_id, float(at), str(phase)))
    return found
