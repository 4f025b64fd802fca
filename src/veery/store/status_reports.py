"""What an agent program tells only its status line: its own figure for the cost, the size of its
context, and the windows of its subscription. There is one file for each conversation."""

import time
from collections.abc import Callable
from contextlib import suppress

from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import paths

FOLDER = "status-reports"
_FORMAT = Format(FOLDER + "/{key}.json", Json)
_FIELDS = ("cost", "context", "window", "limits")


def path(session_id: str) -> str:
    return _FORMAT.path(paths.key(session_id))


def listed() -> Callable[[str], bool]:
    """Tells of many conversations whether each has a report, by one look at the folder."""
    keys = _FORMAT.list()
    return lambda session_id: bool(keys) and paths.key(session_id) in keys


def load(session_id: str) -> Json:
    return _FORMAT.load(paths.key(session_id)) or {}


def save(session_id: str, facts: Json) -> None:
    """`at` is when the figures were first told, so the file changes only when they do."""
    figures, before, now = {key: facts[key] for key in _FIELDS}, load(session_id), time.time()
    if any(figures.values()) and not figures.items() <= before.items():
        since = now - (loose.number(facts, "duration_s") or now)
        with suppress(OSError, VeeryError):
            _FORMAT.save(figures | {"at": now, "since": since}, paths.key(session_id))
