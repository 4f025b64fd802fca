"""Finds conversations in the index."""

import os
import re
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from veery.history.database import JOINER, PIECE_BITS, pieces_of, spaced
from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.times import iso
from veery.model.worker import Conversation

_SNIPPET_WORDS = 24
_COLUMNS = "id, program, session_id, title, prompt, cwd, project, branch, at, transcript, folder"


class Found(NamedTuple):
    program: str
    session_id: str
    title: str
    cwd: str
    project_path: str
    branch: str
    at: float  # of the last prompt or reply
    transcript: str
    config_dir: str
    snippet: str = ""

    @property
    def project(self) -> str:
        return os.path.basename(self.project_path).removesuffix(".git")

    @property
    def short_id(self) -> str:
        """Its end: ids that begin with the time have the same start."""
        return self.session_id[-8:]

    def conversation(self) -> Conversation:
        return Conversation(self.program, self.session_id, self.transcript, self.config_dir, "")

    def json(self) -> Json:
        fields = ("title", "project", "project_path", "branch", "cwd", "snippet", "transcript")
        return {
            "id": self.session_id,
            "session_id": self.session_id,  # as an agent has it
            "agent": self.program,
            "updated_at": iso(self.at),
            **{name: getattr(self, name) or None for name in fields},
        }


class Query(NamedTuple):
    """A conversation matches if it has every word. One with spaces is a phrase."""

    words: Sequence[str] = ()
    project: str = ""  # a path, or a name
    since: float = 0.0
    program: str = ""
    id: str = ""  # a conversation's, or the start or the end of it
    limit: int = 20


def search(database: sqlite3.Connection, query: Query) -> tuple[list[Found], bool]:
    """The latest that match, and whether there are more."""
    phrases = [_phrase(word) for word in query.words]
    having = f"and id in (select rowid >> {PIECE_BITS} from texts where texts match ?)"
    rows = database.execute(
        f"select {_COLUMNS} from conversations where at > ? and session_id != ''"
        f" and ? in ('', program) {having * len(phrases)} order by at desc",
        [query.since, query.program, *phrases],
    )
    found: dict[tuple[str, str], Found] = {}
    for id, program, session_id, title, prompt, cwd, project, branch, at, *paths in rows:
        cwd, project, transcript, folder = map(os.fsdecode, (cwd, project, *paths))
        each = Found(
            program, session_id, title or prompt, cwd, project, branch, at, transcript, folder
        )
        if (program, session_id) not in found and _matches(each, query):
            if len(found) == query.limit:
                return list(found.values()), True
            found[program, session_id] = each._replace(snippet=_snippet(database, id, phrases))
    return list(found.values()), False


def _phrase(word: str) -> str:
    """The word as it is, with nothing in it that FTS5 would obey. It may be the start of one."""
    return '"{}"*'.format(spaced(one_line(word, 1000)).replace('"', " "))


def _matches(found: Found, query: Query) -> bool:
    places = (found.project_path, found.cwd)
    within = any(f"{place}/".startswith(f"{query.project.rstrip('/')}/") for place in places)
    is_there = within if query.project.startswith("/") else query.project in ("", found.project)
    return is_there and (
        found.session_id.startswith(query.id) or found.session_id.endswith(query.id)
    )


def _snippet(database: sqlite3.Connection, id: int, phrases: Sequence[str]) -> str:
    """Around a match; without words, the last line that was said."""
    own = "from texts where rowid >= ? and rowid < ?"
    span = pieces_of(id)
    if not phrases:
        last = database.execute(f"select text {own} order by rowid desc limit 1", span).fetchone()
        return one_line(last[0].rpartition("\n")[2].replace(JOINER, "")) if last else ""
    query = (
        f"select snippet(texts, 0, '', '', '…', {_SNIPPET_WORDS}) {own} and texts match ? limit 1"
    )
    for expression in dict.fromkeys((" AND ".join(phrases), phrases[0])):
        if row := database.execute(query, [*span, expression]).fetchone():
            return one_line(re.sub(r"\s*\n\s*", " · ", row[0].replace(JOINER, "")), 300)
    return ""
