"""The index's file and tables."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from veery.model.errors import VeeryError, Warn
from veery.system import files, paths

T = TypeVar("T")
# A row of `texts` is a piece of one conversation. The rest of its id is that conversation's.
PIECE_BITS = 20
JOINER = "\u200b"
_SCHEMA = """
pragma secure_delete = on;
pragma synchronous = normal;
create table if not exists conversations (
    id integer primary key, transcript blob unique, program text, folder blob, stamp text,
    position integer, fingerprint text, session_id text, title text, prompt text, cwd blob,
    project blob, branch text, at real
);
create index if not exists stamps on conversations (program, folder, transcript, stamp);
create virtual table if not exists texts
    using fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
"""
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]"  # Thai, kana and Han


def path() -> str:
    return paths.state("cache", "history", "index.v1.sqlite")


def pieces_of(id: int) -> list[int]:
    """The first row of `texts` that can be this conversation's, and the first that cannot."""
    return [id << PIECE_BITS, (id + 1) << PIECE_BITS]


def spaced(text: str) -> str:
    """In a script that has no spaces, each sign is made a word, so that any run can be found."""
    return text if text.isascii() else re.sub(_UNSPACED, f"{JOINER}\\g<0>{JOINER}", text)


def using(work: Callable[[sqlite3.Connection], T], report: Warn) -> T:
    """Do the work on the index, alone. One that is damaged is made again."""
    lock = paths.state("locks", "history")
    if files.is_locked(lock):
        report("waiting for another veery that is reading the history")
    with files.lock(lock, 3600):
        try:
            return _attempt(work)
        except sqlite3.OperationalError as error:  # such as a full disk, or no FTS5
            raise VeeryError(f"cannot use {path()}: {error}", "It is safe to delete.") from None
        except sqlite3.DatabaseError:
            files.remove(path())
            return _attempt(work)


def _attempt(work: Callable[[sqlite3.Connection], T]) -> T:
    files.make_folder(os.path.dirname(path()))
    os.close(os.open(path(), os.O_CREAT | os.O_RDWR, 0o600))
    with closing(sqlite3.connect(path())) as database:
        database.executescript(_SCHEMA)
        return work(database)
