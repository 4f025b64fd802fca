"""`status/NAME.state`: the states that other programs report, one file for each tmux session.

The format is open to other tools and has no version field of its own: a file without one is
version 1. Its short form, one state at the top level, is read and never written.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from veery.model import loose
from veery.model.errors import Damaged, TooNew, UsageError, VeeryError
from veery.model.loose import Json
from veery.model.states import State
from veery.model.times import iso, parse_iso
from veery.store import documents
from veery.system import files, paths

VERSION = 1
DEFAULT_ID = "default"
_SUFFIX = ".state"


class Report(NamedTuple):
    session: str
    id: str
    state: State
    at: float
    fields: Json  # the whole entry


def folder() -> str:
    return paths.state("status")


def path(session: str) -> str:
    """A tmux session's name can hold a slash, and cannot hold a colon."""
    if not session or session.startswith(".") or "\0" in session:
        raise UsageError(f"{session!r} cannot be the name of a tmux session", "Pick another.")
    return f"{folder()}/{session.replace('/', ':')}{_SUFFIX}"


def _entries(file: str) -> dict[str, Json]:
    try:
        stored = loose.parse_object(files.read_bytes(file, 1 << 20))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise Damaged(f"{file} is not a state file: {error}") from None
    if (loose.number(stored, "version") or VERSION) > VERSION:
        raise TooNew(f"{file} was written by a newer veery", "Upgrade veery.")
    if isinstance(stored.get("agents"), dict):
        return {id: loose.table(stored["agents"], id) for id in stored["agents"]}
    if "state" in stored:
        return {str(stored.pop("session_id", None) or DEFAULT_ID): stored}
    raise Damaged(f'{file} is not a state file: it has neither "agents" nor "state"')


def load_all(warn: Callable[[str], None]) -> dict[str, list[Report]]:
    """By tmux session. A file that cannot be read is left out, with a warning."""
    found = {}
    for name in sorted(files.readable_names_in(folder(), warn)):
        if name.endswith(_SUFFIX):
            session, file = name.removesuffix(_SUFFIX).replace(":", "/"), f"{folder()}/{name}"
            try:
                entries = _entries(file)
            except VeeryError as error:
                warn(error.cause)
            except OSError as error:
                warn(f"cannot read {files.describe(error)}")
            else:
                found[session] = [_report(file, session, *item, warn) for item in entries.items()]
    return found


def _report(file: str, session: str, id: str, entry: Json, warn: Callable[[str], None]) -> Report:
    word = loose.text(entry, "state").strip().lower()
    if word not in list(State):
        warn(f"{file}: the state of {id} is {entry.get('state')!r}; use {', '.join(State)}")
        word = State.UNKNOWN
    at = parse_iso(entry.get("updated_at"))
    if at is None:
        warn(f"{file}: updated_at of {id} is not a time such as 2026-02-19T10:30:00Z")
    return Report(session, id, State(word), at or files.modified_at(file) or 0, entry)


@contextmanager
def _editing(session: str, warn: Callable[[str], None]) -> Iterator[dict[str, Json]]:
    file = path(session)
    with files.lock(paths.state("locks", "status")):
        try:
            entries = _entries(file)
        except Damaged as error:
            warn(f"{error.cause}; it is kept as {documents.set_aside(file)}")
            entries = {}
        before = dict(entries)
        yield entries
        if entries and entries != before:
            files.write_atomic(file, json.dumps({"agents": entries}, indent=1).encode() + b"\n")
        elif before and not entries:
            files.remove(file)


def put(
    session: str, id: str, state: State, now: float, more: Json, warn: Callable[[str], None]
) -> None:
    with _editing(session, warn) as entries:
        before = entries.get(id, {})
        entries[id] = {"state": state.value, "updated_at": iso(now), **more}
        if (before.get("state"), before.get("reason")) == (state, more.get("reason")):
            entries[id]["since"] = before.get("since") or before.get("updated_at")


def end(session: str, id: str, warn: Callable[[str], None] = lambda warning: None) -> bool:
    """Whether there was such an entry. The file goes with the last."""
    with _editing(session, warn) as entries:
        return entries.pop(id, None) is not None
