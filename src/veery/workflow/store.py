"""Keeps each worktree's workflow in `workflow/KEY.json`. The status line reads it from here.

An update that cannot have the lock at once waits as a file in `KEY.waiting/`. Readers apply those
in memory and the next writer takes them in, so no caller waits long and no update is lost.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from veery.model import loose
from veery.model.errors import Damaged, VeeryError
from veery.model.loose import Json
from veery.store import versioned
from veery.system import files, paths
from veery.workflow.state import State

VERSION = 1
_LOCK_WAIT = 0.02
_IDS_KEPT = 100


def path(worktree: str, suffix: str = "json") -> str:
    return paths.state("workflow", f"{paths.key(worktree)}.{suffix}")


def read(worktree: str, warn: Callable[[str], None]) -> State:
    """Never fails and never writes. What cannot be read counts as empty."""
    try:
        waiting = _waiting(worktree)  # first, or one that is taken in just now would be missed
        state = State(_stored(worktree, warn))
    except VeeryError as error:
        warn(error.cause)
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
    else:
        _apply(state, list(waiting.values()))
        return state
    return State({})


def change(worktree: str, updates: Sequence[Json]) -> None:
    """Raises OSError or TooNew. An update with an `id` counts once, however often it comes."""
    try:
        with files.lock(paths.state("locks", f"workflow-{paths.key(worktree)}"), _LOCK_WAIT):
            _change(worktree, updates)
    except files.LockHeld:
        for update in updates:
            name = f"{time.time_ns()}.{os.urandom(4).hex()}"
            file = os.path.join(path(worktree, "waiting"), name)
            versioned.save(file, VERSION, {"id": name, **update})


def _change(worktree: str, updates: Sequence[Json]) -> None:
    waiting = _waiting(worktree)
    state = State(_stored(worktree, lambda _: versioned.set_aside(path(worktree))))
    if _apply(state, [*waiting.values(), *updates]):
        versioned.save(path(worktree), VERSION, {"worktree": worktree, **state.stored()})
    for file in waiting:
        files.remove(file)


def _stored(worktree: str, if_damaged: Callable[[str], object]) -> Json:
    try:
        return versioned.load(path(worktree), VERSION) or {}
    except Damaged as error:
        if_damaged(error.cause)
        return {}


def _waiting(worktree: str) -> dict[str, Json]:
    folder = path(worktree, "waiting")
    found: dict[str, Json] = {}
    for name in sorted(files.names_in(folder)):
        file = os.path.join(folder, name)
        found[file] = {}
        with suppress(Damaged):
            found[file] = versioned.load(file, VERSION) or {}
    return found


def _apply(state: State, updates: Sequence[Json]) -> bool:
    """Whether they changed anything."""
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
    folder = paths.state("workflow")
    for name in files.names_in(folder):
        with suppress(OSError, VeeryError):
            stored = name.endswith(".json") and versioned.load(f"{folder}/{name}", VERSION)
            worktree = loose.text(stored or {}, "worktree")
            if worktree and not os.path.exists(worktree):
                for suffix in ("log", "log.1", "json"):
                    files.remove(path(worktree, suffix))
