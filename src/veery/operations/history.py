"""Lists and searches the conversations of all programs. Its start-up time is most of a search."""

import os
import sqlite3
from collections.abc import Sequence

from veery.agents import PROGRAMS
from veery.config.settings import Settings
from veery.history import database
from veery.history.search import Found, Query, search
from veery.history.update import Update
from veery.model.errors import UsageError, Warn, ignore
from veery.overview.places import placer
from veery.system import paths
from veery.system.checkout import locate

__all__ = ["Found", "history"]

LIMIT = 20
_MAX_WORDS = 20


def history(
    words: Sequence[str] = (),
    *,
    project: str = "",
    since: float = 0.0,
    agent: str = "",
    id: str = "",
    limit: int = LIMIT,
    report: Warn = ignore,
    warn: Warn = ignore,
) -> tuple[list[Found], bool]:
    """The latest conversations that have all the words, and whether there are more."""
    check_program(agent)
    if len(words) > _MAX_WORDS:
        raise UsageError(f"a search takes at most {_MAX_WORDS} words")
    wanted = [word for word in words if any(map(str.isalnum, word))]
    if any(map(str.strip, words)) and not wanted:
        raise UsageError("only letters and digits can be searched for")
    if os.path.isdir(folder := paths.absolute(project) if project else ""):
        project = locate(folder).project_path
    elif "/" in project:
        project = folder
    settings, query = Settings.load(warn=warn), Query(wanted, project, since, agent, id, limit)

    def work(index: sqlite3.Connection) -> tuple[list[Found], bool]:
        Update(index, settings, placer(), texts=True, report=report, warn=warn).everything()
        return search(index, query)

    return database.using(work, report, warn)


def check_program(agent: str) -> None:
    """No name stands for all programs."""
    if agent not in ("", *PROGRAMS):
        raise UsageError(f"veery reads no history of {agent!r}", f"It reads {', '.join(PROGRAMS)}.")
