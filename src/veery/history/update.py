"""Brings the index up to date: it reads what was appended, and forgets what was deleted."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from veery.agents import PROGRAMS, role
from veery.agents.protocols.conversations import Excerpt
from veery.config.settings import Settings
from veery.history.database import pieces_of, spaced
from veery.model.errors import Warn
from veery.model.text import TASK_LENGTH, one_line, plain
from veery.system import files

_PIECE = 16_000  # characters. A larger one makes a snippet slow, and a smaller one a common word.
_REPORT_EVERY_S = 0.5
# Gives the project and the branch of a folder, at a time.
Placer = Callable[[str, float], tuple[str, str]]


class _Log(NamedTuple):
    program: str
    folder: str
    transcript: str
    stamp: str


class _Row(NamedTuple):
    position: int = 0
    fingerprint: str = ""
    session_id: str = ""
    title: str = ""
    prompt: str = ""
    cwd: bytes = b""
    project: bytes = b""
    branch: str = ""
    at: float = 0.0


_COLUMNS = ", ".join(_Row._fields)


def update(
    database: sqlite3.Connection, settings: Settings, place: Placer, report: Warn, warn: Warn
) -> None:
    """What is done stays if this is cut short."""
    changed, gone = _compare(database, settings, warn)
    reported_at, has_forgotten = time.monotonic(), bool(gone)
    for transcript in gone:
        _forget(database, transcript)
    for number, log in enumerate(changed):
        if time.monotonic() - reported_at >= _REPORT_EVERY_S:
            database.commit()
            report(f"reading the history: {number:,} of {len(changed):,} conversations")
            reported_at = time.monotonic()
        if not database.in_transaction:
            database.execute("begin")
        database.execute("savepoint one")
        try:
            has_forgotten |= _read(database, log, place)
        except OSError as error:
            database.execute("rollback to one")
            if not isinstance(error, FileNotFoundError):
                warn(f"cannot read {files.describe(error)}")
        database.execute("release one")
    if has_forgotten:  # or their words would stay in the file
        database.execute("insert into texts (texts) values ('optimize')")
    database.commit()


def _compare(
    database: sqlite3.Connection, settings: Settings, warn: Warn
) -> tuple[list[_Log], list[bytes]]:
    """A folder that has been read once stays in the index, whatever the environment says later."""
    known: dict[tuple[str, bytes], dict[bytes, str]] = {}
    for program, folder, transcript, stamp in database.execute(
        "select program, folder, transcript, stamp from conversations"
    ):
        known.setdefault((program, folder), {})[transcript] = stamp
    for program in PROGRAMS:
        for folder in role(program, "conversations").folders(settings):
            known.setdefault((program, os.fsencode(folder)), {})
    changed, gone = list[_Log](), list[bytes]()
    for (program, folder), stamps in known.items():
        try:
            for transcript, stamp in role(program, "conversations").logs(
                name := os.fsdecode(folder)
            ):
                if stamps.pop(os.fsencode(transcript), None) != stamp:
                    changed.append(_Log(program, name, transcript, stamp))
            gone += stamps
        except OSError as error:
            warn(f"cannot read {files.describe(error)}")
    return changed, gone


def _forget(database: sqlite3.Connection, transcript: bytes) -> None:
    for (id,) in list(
        database.execute("select id from conversations where transcript = ?", [transcript])
    ):
        database.execute("delete from texts where rowid >= ? and rowid < ?", pieces_of(id))
        database.execute("delete from conversations where id = ?", [id])


def _read(database: sqlite3.Connection, log: _Log, place: Placer) -> bool:
    """Returns whether it had been rewritten, and so was read from its start."""
    source, key = role(log.program, "conversations"), os.fsencode(log.transcript)
    found = database.execute(
        f"select id, {_COLUMNS} from conversations where transcript = ?", [key]
    )
    id, *fields = found.fetchone() or [None]
    row = _Row(*fields)
    is_appended = row.position > 0 and row.fingerprint == source.fingerprint(
        log.transcript, row.position
    )
    if is_rewritten := not is_appended and row.at > 0:
        _forget(database, key)
    if id is None or is_rewritten:
        added = "insert into conversations (transcript, program, folder) values (?, ?, ?)"
        id = database.execute(added, [key, log.program, os.fsencode(log.folder)]).lastrowid
    row, title = row if is_appended else _Row(), row.title * is_appended
    for excerpt in source.read(log.transcript, row.position):
        row = _with(row, excerpt)
        _add_texts(database, id, [*[row.title] * (row.title != title), *excerpt.texts])
        title = row.title
    if row.cwd and row.at and not row.project:
        project, branch = place(os.fsdecode(row.cwd), row.at)
        row = row._replace(project=os.fsencode(project), branch=row.branch or one_line(branch))
    row = row._replace(fingerprint=source.fingerprint(log.transcript, row.position))
    marks = ", ".join("?" * (len(row) + 1))
    database.execute(
        f"update conversations set (stamp, {_COLUMNS}) = ({marks}) where id = ?",
        [log.stamp, *row, id],
    )
    return is_rewritten


def _with(row: _Row, excerpt: Excerpt) -> _Row:
    return row._replace(
        position=excerpt.position,
        session_id=row.session_id or one_line(excerpt.session_id),
        title=one_line(excerpt.title, TASK_LENGTH) or row.title,
        prompt=row.prompt or one_line(excerpt.prompt, TASK_LENGTH),
        cwd=row.cwd or excerpt.cwd.encode(errors="replace"),
        branch=one_line(excerpt.branch) or row.branch,
        at=max(row.at, excerpt.at),
    )


def _add_texts(database: sqlite3.Connection, id: int, texts: list[str]) -> None:
    """The last piece is filled up first."""
    if not any(texts):
        return
    span = pieces_of(id)
    query = (
        "select rowid, text from texts where rowid >= ? and rowid < ? order by rowid desc limit 1"
    )
    last, before = database.execute(query, span).fetchone() or (span[0], "")
    pieces = _pieces([before, *(spaced(plain(text)) for text in texts)])
    database.executemany("replace into texts (rowid, text) values (?, ?)", enumerate(pieces, last))


def _pieces(texts: Iterable[str]) -> Iterator[str]:
    whole, start = "\n".join(filter(None, texts)), 0
    while len(whole) - start > _PIECE:
        breaks = (whole.rfind(gap, start + _PIECE // 2, start + _PIECE) for gap in "\n ")
        end = next((at for at in breaks if at > 0), start + _PIECE)
        yield whole[start:end]
        start = end
    yield whole[start:]
