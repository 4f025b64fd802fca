"""The last prompt that was sent to each agent, without its text, so that `wait` outlasts it."""

import time
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from veery.model import loose
from veery.model.errors import Damaged
from veery.store import documents
from veery.system import files, paths

VERSION = 1
_KEPT_FOR_S = 7 * 86400


class Send(NamedTuple):
    at: float
    digest: str
    session_id: str
    pid: int  # a later process of the same worker owes it nothing
    receipt: str = ""
    taken_at: float = 0.0


def _path(agent_id: str) -> str:
    return paths.state("sends", f"{agent_id}.json")


def typing_into(agent_id: str) -> AbstractContextManager[None]:
    """One typist at a time. Agents share a few locks, so that none is ever left to remove."""
    return files.lock(paths.state("locks", f"typing-{agent_id[:2]}"), 600)


def load(agent_id: str) -> Send | None:
    try:
        stored = documents.load(_path(agent_id), VERSION)
    except Damaged:
        return None
    if stored is None:
        return None
    return Send(
        loose.number(stored, "at") or 0,
        loose.text(stored, "digest"),
        loose.text(stored, "session_id"),
        int(loose.number(stored, "pid") or 0),
        loose.text(stored, "receipt"),
        loose.number(stored, "taken_at") or 0,
    )


def save(agent_id: str, send: Send) -> None:
    if load(agent_id) is None:
        _prune()
    documents.save(_path(agent_id), VERSION, send._asdict())


def remove(agent_id: str) -> None:
    files.remove(_path(agent_id))


def _prune() -> None:
    for name in files.names_in(paths.state("sends")):
        path = paths.state("sends", name)
        if time.time() - (files.modified_at(path) or time.time()) > _KEPT_FOR_S:
            with suppress(OSError):
                files.remove(path)
