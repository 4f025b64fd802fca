"""Brings the index up to date: it reads what was appended, and erases the texts of deleted logs.

One pass over a log records its requests and its texts. But no text is copied until it is
searched for, so a search reads a log from its start that has only been counted so far.
"""

import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from veery.agents import PROGRAMS, role
from veery.agents.protocols.conversations import Context, Cursor, Excerpt
from veery.config.keys.usage import MODELS
from veery.config.settings import Settings
from veery.history import ledger
from veery.history.database import pieces_of, spaced
from veery.history.prices import Prices
from veery.model.errors import Warn, ignore
from veery.model.text import TASK_LENGTH, one_line, plain
from veery.system import files

_PIECE = 16_000  # characters. A larger one makes a snippet slow, and a smaller one a common word.
_REPORT_EVERY_S = 0.5
_READ_AHEAD_FROM = 200  # new logs
_COMMIT_EVERY = 4  # reports
# Gives the project and the branch of a folder, at a time.
Placer = Callable[[str, float], tuple[str, str]]


class Log(NamedTuple):
    program: str
    folder: str
    transcript: str
    stamp: str


class _Row(NamedTuple):
    position: int = 0
    memo: str = ""
    fingerprint: str = ""
    has_texts: bool = False
    session_id: str = ""
    title: str = ""
    prompt: str = ""
    cwd: bytes = b""
    project: bytes = b""
    branch: str = ""
    at: float = 0.0
    context_at: float = 0.0
    context_tokens: int | None = None
    model: str = ""
    context_window: int = 0


_COLUMNS = ", ".join(_Row._fields)


class Update:
    """What is done stays if it is cut short, or if `timeout_s` runs out."""

    def __init__(
        self,
        database: sqlite3.Connection,
        settings: Settings,
        place: Placer,
        *,
        texts: bool = False,
        report: Warn = ignore,
        warn: Warn = ignore,
        timeout_s: float = math.inf,
    ) -> None:
        self._database, self._settings, self._place = database, settings, place
        self._texts, self._report, self._warn = texts, report, warn
        self.prices = Prices(database, settings.get(MODELS))
        self._reported_at = time.monotonic()
        self._deadline = self._reported_at + timeout_s
        self._has_forgotten = False

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def everything(self) -> bool:
        """Returns whether it got through in time."""
        new, changed, gone = self._compare()
        for transcript in gone:
            self._forget(transcript)
        with ExitStack() as stack:
            parsed: Iterable[list[Excerpt]] = ()
            if len(new) >= _READ_AHEAD_FROM and not self._texts:
                from veery.history import read_ahead

                wanted = [(log.program, log.transcript) for log in new]
                parsed = stack.enter_context(read_ahead.excerpts(wanted))
            is_whole = self._read_all([*new, *changed], iter(parsed))
        if is_whole:
            ledger.share_out(self._database, self.prices, None)
        return is_whole

    def only(self, logs: Iterable[Log]) -> bool:
        query = "select 1 from conversations where transcript = ? and stamp = ?"
        return self._read_all(
            [
                log
                for log in logs
                if not self._database.execute(query, [_key(log), log.stamp]).fetchone()
            ],
            iter(()),
        )

    def _compare(self) -> tuple[list[Log], list[Log], list[bytes]]:
        """The logs that are new, changed and gone. A folder that has been read once stays in."""
        known: dict[tuple[str, bytes], dict[bytes, str]] = {}
        for program, folder, transcript, stamp, has_texts in self._database.execute(
            "select program, folder, transcript, stamp, has_texts from conversations"
        ):
            known.setdefault((program, folder), {})[transcript] = stamp * (has_texts >= self._texts)
        for program in PROGRAMS:
            for folder in role(program, "conversations").folders(self._settings):
                known.setdefault((program, os.fsencode(folder)), {})
        new, changed, gone = list[Log](), list[Log](), list[bytes]()
        for (program, folder), stamps in known.items():
            source, name = role(program, "conversations"), os.fsdecode(folder)
            try:
                for transcript, stamp in source.logs(name):
                    if (before := stamps.pop(os.fsencode(transcript), None)) != stamp:
                        log = Log(program, name, transcript, stamp)
                        (new if before is None else changed).append(log)
                gone += stamps
            except OSError as error:
                self._warn(f"cannot read {files.describe(error)}")
        return new, changed, gone

    def _read_all(self, changed: Sequence[Log], parsed: Iterator[list[Excerpt]]) -> bool:
        """`parsed` has the excerpts of the first ones, as far as they have been read ahead."""
        database, is_whole, reports = self._database, True, 0
        for number, log in enumerate(changed):
            if time.monotonic() - self._reported_at >= _REPORT_EVERY_S:
                reports += 1
                if reports % _COMMIT_EVERY == 0:
                    database.commit()
                self._report(f"reading the history: {number:,} of {len(changed):,} logs")
                self._reported_at = time.monotonic()
            try:
                if not (is_whole := not self.is_late and self._read(log, next(parsed, []))):
                    break
            except FileNotFoundError:
                continue
            except OSError as error:
                self._warn(f"cannot read {files.describe(error)}")
        if self._has_forgotten:  # or their words would stay in the file
            database.execute("insert into texts (texts) values ('optimize')")
            self._has_forgotten = False
        return is_whole

    def _forget(self, transcript: bytes) -> None:
        query = "select id, has_texts from conversations where transcript = ?"
        for id, has_texts in self._database.execute(query, [transcript]).fetchall():
            self._has_forgotten |= bool(has_texts)
            self._database.execute(
                "delete from texts where rowid >= ? and rowid < ?", pieces_of(id)
            )
            self._database.execute("delete from conversations where id = ?", [id])

    def _open(self, log: Log) -> tuple[int, _Row]:
        """A log that has been rewritten is read from its start."""
        query = f"select id, {_COLUMNS} from conversations where transcript = ?"
        id, *fields = self._database.execute(query, [_key(log)]).fetchone() or [0]
        row, source = _Row(*fields), role(log.program, "conversations")
        is_read = row.position and row.has_texts >= self._texts
        if is_read and row.fingerprint == source.fingerprint(log.transcript, row.position):
            return id, row
        self._forget(_key(log))
        query = "insert into conversations (transcript, program, folder) values (?, ?, ?)"
        added = self._database.execute(query, [_key(log), log.program, os.fsencode(log.folder)])
        return added.lastrowid or 0, _Row(has_texts=self._texts)

    def _read(self, log: Log, parsed: list[Excerpt]) -> bool:
        """Returns whether there was time for all of it."""
        (id, row), source, stamp = self._open(log), role(log.program, "conversations"), ""
        unread = source.read(log.transcript, Cursor(row.position, row.memo), texts=row.has_texts)
        try:
            for excerpt in parsed if parsed and not row.position else unread:
                ledger.record(self._database, self.prices, log.program, log.folder, excerpt)
                row = _with(row, excerpt)
                row = _with_texts(self._database, id, row, excerpt) if row.has_texts else row
                if self.is_late:
                    break
            else:
                stamp = log.stamp
            row = row._replace(fingerprint=source.fingerprint(log.transcript, row.position))
        finally:  # a log that could not be read has no stamp, and is tried again
            if row.cwd and (at := row.at or row.context_at):
                row = self._placed(log.program, row, at)
            marks = ", ".join("?" * (len(row) + 1))
            query = f"update conversations set (stamp, {_COLUMNS}) = ({marks}) where id = ?"
            self._database.execute(query, [stamp, *row, id])
        return bool(stamp)

    def _placed(self, program: str, row: _Row, at: float) -> _Row:
        """The session remembers its place, which may be gone when its log is read again."""
        session = ledger.session_of(self._database, program, row.session_id)
        if not row.project:
            query = "select project, branch from sessions where id = ?"
            project, branch = self._database.execute(query, [session]).fetchone()
            if not project:
                project, branch = self._place(os.fsdecode(row.cwd), at)
            row = row._replace(project=os.fsencode(project), branch=row.branch or one_line(branch))
        query = "update sessions set project = ?, branch = ? where id = ?"
        self._database.execute(query, [row.project, row.branch, session])
        return row


def _key(log: Log) -> bytes:
    return os.fsencode(log.transcript)


def context_of(database: sqlite3.Connection, log: Log) -> tuple[str, Context] | None:
    """With the id of its conversation. None if nothing of the log has been read."""
    query = f"select session_id, {', '.join(_Row._fields[-4:])} from conversations"
    row = database.execute(f"{query} where transcript = ?", [_key(log)]).fetchone()
    return (row[0], Context(*row[1:])) if row and row[0] else None


def _with(row: _Row, excerpt: Excerpt) -> _Row:
    context = excerpt.context
    if context.tokens is not None and context.at >= row.context_at:
        row = row._replace(context_at=context.at, context_tokens=context.tokens)
    return row._replace(
        position=excerpt.cursor.position,
        memo=excerpt.cursor.memo,
        session_id=row.session_id or one_line(excerpt.session_id),
        cwd=row.cwd or excerpt.cwd.encode(errors="replace"),
        branch=one_line(excerpt.branch) or row.branch,
        model=one_line(context.model) or row.model,
        context_window=context.window or row.context_window,
    )


def _with_texts(database: sqlite3.Connection, id: int, row: _Row, excerpt: Excerpt) -> _Row:
    title = one_line(excerpt.title, TASK_LENGTH) or row.title
    _add_texts(database, id, [*[title] * (title != row.title), *excerpt.texts])
    prompt = row.prompt or one_line(excerpt.prompt, TASK_LENGTH)
    return row._replace(title=title, prompt=prompt, at=max(row.at, excerpt.at))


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
