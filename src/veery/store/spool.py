"""The files that hooks drop, one for each event.

A file is named `PROGRAM.WRITER.N`, WRITER being the pid of the hook. It holds six fields, each
ended by a NUL byte, and then the payload: the format's version, the hook's parent, the pid in the
program's own variable, `$TMUX_PANE`, `$TMUX`, and the program's config folder variable.
"""

import heapq
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from veery.model import loose
from veery.model.errors import TooNew
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files, paths

VERSION = 1  # `hook.sh` writes it
REJECTED = Format("rejected/{key}.json", Json)
PAGE = 25_000
MAX_PAYLOAD_BYTES = 16 << 20
_MAX_SET_ASIDE = 50
_KEPT_OF_PAYLOAD = 400


class Entry(NamedTuple):
    at_ns: int
    name: str
    path: str

    @property
    def id(self) -> str:
        """An id that is unique, although a name can come again when a pid does."""
        return f"{self.name}.{self.at_ns}"

    @property
    def at(self) -> float:
        return self.at_ns / 1e9

    @property
    def program(self) -> str:
        return self.name.partition(".")[0]

    @property
    def writer(self) -> int:
        return _pid(self.name.partition(".")[2].partition(".")[0])


class Call(NamedTuple):
    parent: int
    claimed: int
    pane: str
    tmux: str
    config_dir: str
    payload: Json


def _pid(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0


def folder() -> str:
    return paths.state("spool")


def entries(after: Entry | None = None) -> list[Entry]:
    """The oldest files, at most `PAGE` of them, so that any backlog fits in memory."""
    return heapq.nsmallest(PAGE, (entry for entry in _all() if not after or entry > after))


def _all() -> Iterator[Entry]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder()) as listing:
        for file in listing:
            with suppress(FileNotFoundError):
                if file.is_file() and not file.name.startswith("."):
                    yield Entry(file.stat().st_mtime_ns, file.name, file.path)


def read(entry: Entry) -> Call:
    """The hook's call. Raises ValueError if it is malformed or unfinished, TooNew, or OSError."""
    *header, payload = files.read_bytes(entry.path, MAX_PAYLOAD_BYTES).split(b"\0", 6)
    if header and _pid(os.fsdecode(header[0])) > VERSION:
        raise TooNew(f"{folder()} has events from a newer veery", "Upgrade veery.")
    if len(header) != 6:
        raise ValueError("the hook's header is incomplete")
    _, parent, claimed, pane, tmux, config_dir = map(os.fsdecode, header)
    return Call(_pid(parent), _pid(claimed), pane, tmux, config_dir, loose.parse_object(payload))


def remove(entry: Entry) -> None:
    files.remove(entry.path)


def set_aside(entry: Entry, cause: str) -> None:
    """Keep the cause and the start of the payload: the rest may be a prompt or a whole file."""
    start = b""
    with suppress(OSError), files.open_regular(entry.path) as file:
        start = file.read(8192).split(b"\0", 6)[-1][:_KEPT_OF_PAYLOAD]
    note = {"at": entry.at, "error": cause, "payload": start.decode(errors="replace")}
    REJECTED.save(note, f"{entry.at_ns}.{entry.name}")
    remove(entry)
    for key in sorted(REJECTED.list())[:-_MAX_SET_ASIDE]:
        REJECTED.remove(key)
