"""The index's file and tables.

`conversations` and `texts` follow the agents' logs. `sessions` and `requests` outlive them.
"""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from veery.model.errors import VeeryError, Warn, ignore
from veery.system import files, paths

T = TypeVar("T")
# A row of `texts` is a piece of one conversation. The rest of its id is that conversation's.
PIECE_BITS = 20
JOINER = "\u200b"
_SCHEMA = """
pragma secure_delete = on;
pragma synchronous = normal;
pragma temp_store = memory;
pragma cache_size = -16000;
begin;
create table if not exists conversations (
    id integer primary key, transcript blob unique, program text, folder blob, stamp text,
    position integer, memo text, fingerprint text, has_texts integer, session_id text, title text,
    prompt text, cwd blob, project blob, branch text, at real,
    context_at real, context_tokens integer, model text, context_window integer
);
create index if not exists stamps on conversations (program, folder, transcript, stamp, has_texts);
create virtual table if not exists texts
    using fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
create table if not exists sessions (
    id integer primary key, program text, session_id text, project blob default x'',
    branch text default '', is_fork integer default 0, own_cost text, shared_out text,
    estimated_until real default -1, unique (program, session_id)
);
create table if not exists requests (
    id integer primary key, key integer unique, attempt integer, session integer, at real,
    model text, speed text, branch text, is_copy integer, input integer, output integer,
    cache_read integer, cache_write integer, hour_write integer, own_cost real, estimate real
);
create index if not exists requests_of on requests (session);
create table if not exists held (worker text, session integer, primary key (worker, session));
create table if not exists quotas (
    kind text, used_percent real, resets_at real, program text, folder blob,
    primary key (program, folder, kind)
);
create table if not exists prices (
    model text, speed text, source text, rates text, primary key (model, speed)
);
commit;
"""
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]"  # Thai, kana and Han


def path() -> str:
    return paths.state("history", "index.v1.sqlite")


def pieces_of(id: int) -> list[int]:
    """The first row of `texts` that can be this conversation's, and the first that cannot."""
    return [id << PIECE_BITS, (id + 1) << PIECE_BITS]


def spaced(text: str) -> str:
    """In a script that has no spaces, each sign is made a word, so that any run can be found."""
    return text if text.isascii() else re.sub(_UNSPACED, f"{JOINER}\\g<0>{JOINER}", text)


def using(
    work: Callable[[sqlite3.Connection], T],
    report: Warn = ignore,
    warn: Warn = ignore,
    timeout_s: float = 3600,
) -> T:
    """Do the work on the index, alone. One that is damaged is set aside, and made again."""
    lock = paths.state("locks", "history")
    if files.is_locked(lock):
        report("waiting for another veery that is reading the history")
    with files.lock(lock, timeout_s):
        try:
            return _attempt(work)
        except sqlite3.OperationalError as error:  # such as a full disk, or no FTS5
            raise VeeryError(f"cannot use {path()}: {error}") from None
        except sqlite3.DatabaseError:
            files.make_folder(paths.state("rejected"))
            os.replace(path(), kept := paths.state("rejected", os.path.basename(path())))
            warn(f"{path()} was damaged, and is kept as {kept}; deleted logs no longer count")
            return _attempt(work)


def _attempt(work: Callable[[sqlite3.Connection], T]) -> T:
    files.make_folder(os.path.dirname(path()))
    os.close(os.open(path(), os.O_CREAT | os.O_RDWR, 0o600))
    with closing(sqlite3.connect(path())) as database:
        database.executescript(_SCHEMA)
        with database:
            return work(database)
