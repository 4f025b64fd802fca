"""Keeps each worktree's workflow in `workflow/KEY.json`. The status line reads it from here.

An update that cannot have the lock at once waits as a file in `KEY.waiting/`. Readers apply those
in memory and the next writer takes them in, so no caller waits long and no update is lost.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from veery.model import loose
from veery.model.errors import Damaged, VeeryError, Warn
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files, paths
from veery.workflow.state import State

_FORMAT = Format("workflow/{key}.json", Json, lock="workflow-{key}")
_WAITING = Format("{key}", Json)
_LOCK_TIMEOUT_S = 0.02
_IDS_KEPT = 100


def path(worktree: str, suffix: str = "json") -> str:
    return paths.state("workflow", f"{paths.key(worktree)}.{suffix}")


def read(worktree: str, warn: Warn | None = None) -> State:
    """The present state. It never fails: what cannot be read counts as empty."""
    waiting: dict[str, Json] = {}
    with suppress(OSError, VeeryError):  # first, or one that is taken in just now would be missed
        waiting = _waiting(worktree)
    state = State(_FORMAT.load(paths.key(worktree), warn) or {})
    _apply(state, list(waiting.values()))
    return state


def change(worktree: str, updates: Sequence[Json]) -> None:
    """Apply updates. One with an `id` counts only once. Raises OSError or TooNew."""
    try:
        with _FORMAT.locked(paths.key(worktree), _LOCK_TIMEOUT_S):
            _change(worktree, updates)
    except files.LockHeld:
        for update in updates:
            name = f"{time.time_ns()}.{os.urandom(4).hex()}"
            file = os.path.join(path(worktree, "waiting"), name)
            _WAITING.save({"id": name, **update}, file)


def _change(worktree: str, updates: Sequence[Json]) -> None:
    waiting = _waiting(worktree)
    state = State(_FORMAT.load(paths.key(worktree)) or {})
    if _apply(state, [*waiting.values(), *updates]):
        _FORMAT.save({"worktree": worktree, **state.stored()}, paths.key(worktree))
    for file in waiting:
        files.remove(file)


def _waiting(worktree: str) -> dict[str, Json]:
    folder = path(worktree, "waiting")
    found: dict[str, Json] = {}
    for name in sorted(files.names_in(folder)):
        file = os.path.join(folder, name)
        found[file] = {}
        with suppress(Damaged):
            found[file] = _WAITING.read(file) or {}
    return found


def _apply(state: State, updates: Sequence[Json]) -> bool:
    """Apply the updates, and return whether they changed anything."""
    if not updates:
        return False
    from veery.workflow.updates import apply

    before, done = repr(vars(state)), set(state.applied)
    fresh = [update for update in updates if loose.text(update, "id") not in done]
    for update in fresh:
        with suppress(LookupError, TypeError, AttributeError):  # a waiting file was damaged
            apply(state, update)
    if repr(vars(state)) == before:
        return False
    ids = [id for update in fresh if (id := loose.text(update, "id"))]
    state.applied = [*state.applied[-_IDS_KEPT:], *ids]
    return True


def prune() -> None:
    """Remove what is kept for worktrees that are gone."""
    for key in _FORMAT.list():
        worktree = loose.text(_FORMAT.load(key) or {}, "worktree")
        if worktree and not os.path.exists(worktree):
            with suppress(OSError):
                for suffix in ("log", "log.1", "json"):
                    files.remove(path(worktree, suffix))
