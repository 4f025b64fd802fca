"""`status/NAME.state`: the states that other programs report, one file for each tmux session.

Other tools write this format too, and may leave its version out. Its short form, one state at the
top level, is read and never written.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from veery.model import loose
from veery.model.errors import Damaged, UsageError, VeeryError, Warn, ignore
from veery.model.loose import Json
from veery.model.states import State
from veery.model.times import iso, parse_iso
from veery.store.format import Format
from veery.system import files, paths

DEFAULT_ID = "default"
_FORMAT = Format("status/{key}.state", Json, lock="status", limit=1 << 20)


class Report(NamedTuple):
    session: str
    id: str
    state: State
    at: float
    fields: Json  # the whole entry


def folder() -> str:
    return paths.state("status")


def _key(session: str) -> str:
    """A tmux session's name can hold a slash, and cannot hold a colon."""
    if not session or session.startswith(".") or "\0" in session:
        raise UsageError(f"{session!r} cannot be the name of a tmux session", "Pick another.")
    return session.replace("/", ":")


def path(session: str) -> str:
    return _FORMAT.path(_key(session))


def _entries(key: str) -> dict[str, Json]:
    stored = _FORMAT.read(key)
    if stored is None or isinstance(stored.get("agents"), dict):
        agents = stored["agents"] if stored else {}
        return {id: loose.table(agents, id) for id in agents}
    if "state" in stored:
        return {str(stored.pop("session_id", None) or DEFAULT_ID): stored}
    raise Damaged(f'{_FORMAT.path(key)} is damaged: it has neither "agents" nor "state"')


def load_all(warn: Warn) -> dict[str, list[Report]]:
    """The reports by tmux session. A bad file is only named: its writer may not have finished."""
    found = {}
    try:
        for key, file in sorted(_FORMAT.list().items()):
            session = key.replace(":", "/")
            try:
                found[session] = [_report(file, session, *e, warn) for e in _entries(key).items()]
            except VeeryError as error:
                warn(error.cause)
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
    return found


def _report(file: str, session: str, id: str, entry: Json, warn: Warn) -> Report:
    word = loose.text(entry, "state").strip().lower()
    if word not in list(State):
        warn(f"{file}: the state of {id} is {entry.get('state')!r}; use {', '.join(State)}")
        word = State.UNKNOWN
    at = parse_iso(entry.get("updated_at"))
    if at is None:
        warn(f"{file}: updated_at of {id} is not a time such as 2026-02-19T10:30:00Z")
    return Report(session, id, State(word), at or files.modified_at(file) or 0, entry)


@contextmanager
def _editing(session: str, warn: Warn) -> Iterator[dict[str, Json]]:
    with _FORMAT.locked():
        try:
            entries = _entries(key := _key(session))
        except Damaged as error:
            warn(f"{error.cause}; it is kept as {_FORMAT.keep_damaged(key)}")
            entries = {}
        yield entries
        if entries:
            _FORMAT.save({"agents": entries}, key)
        else:
            _FORMAT.remove(key)


def put(session: str, id: str, state: State, now: float, more: Json, warn: Warn) -> None:
    with _editing(session, warn) as entries:
        before = entries.get(id, {})
        entries[id] = {"state": state.value, "updated_at": iso(now), **more}
        if (before.get("state"), before.get("reason")) == (state, more.get("reason")):
            entries[id]["since"] = before.get("since") or before.get("updated_at")


def end(session: str, id: str, warn: Warn = ignore) -> bool:
    """Remove an entry, and return whether there was one. The file goes with the last."""
    with _editing(session, warn) as entries:
        return entries.pop(id, None) is not None
