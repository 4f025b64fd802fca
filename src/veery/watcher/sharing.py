"""Writes the mirrors, keeps the overlaps up to date, and syncs with teams, all in threads."""

import threading
import time
from collections.abc import Sequence

from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.states import State
from veery.sharing import mirror, store, worktrees
from veery.sharing.changes import WorktreeChanges
from veery.sharing.overlaps import OverlapFinder
from veery.sharing.team import membership, sync
from veery.system import files
from veery.watcher.task import Job, Task, Update, log_once

SYNC_EVERY = 30.0
_LOOK_EVERY = 20.0
_QUIET_SHARE = 0.001  # of the time, for looking through worktrees in which no agent stirs
_BUSY_SHARE = 0.1
_SHORTEST_REST = 2.0
_LOOKING = threading.BoundedSemaphore(2)


class _Repository:
    def __init__(self) -> None:
        self._survey, self._surveying = OverlapFinder(), threading.Lock()
        self._looking, self._syncing = Job(), Job()
        self._active_at: dict[str, float] = {}  # what the last look has taken account of
        self._looked_at = self._rests_until = self._sync_at = -float("inf")
        self._cost = 0.0  # of the last look at all worktrees

    def keep_overlaps(self, place: Checkout, active_at: dict[str, float]) -> float | None:
        """Returns how long a look that is due has to wait."""
        stirred = {path for path, at in active_at.items() if at != self._active_at.get(path)}
        now = time.monotonic()
        overdue = now - self._looked_at >= max(_LOOK_EVERY, self._cost / _QUIET_SHARE)
        if not (stirred or overdue):
            return None
        if self._looking.busy or now < self._rests_until:
            return max(self._rests_until - now, _SHORTEST_REST / 2)
        self._active_at = active_at
        self._looked_at = now if overdue else self._looked_at
        if len(worktrees.of(place)) > 1 or store.has(place.repository, store.JOINED):
            self._looking.start(lambda: self._look(place, None if overdue else stirred))
        else:
            store.remove(place.repository, store.OVERLAPS)
        return None

    def _look(self, place: Checkout, only: set[str] | None) -> list[WorktreeChanges]:
        with self._surveying, _LOOKING:
            began = time.monotonic()
            works = self._survey.look(place, log_once, only)
            self._cost = time.monotonic() - began if only is None else self._cost
            self._survey.overlaps(place, works, log_once)
            ended = time.monotonic()
            self._rests_until = ended + max(_SHORTEST_REST, (ended - began) / _BUSY_SHARE)
            return works

    def keep_in_sync(self, place: Checkout, agents: Sequence[Agent], urgent: bool) -> float:
        """Returns how long until the next sync."""

        def exchange() -> None:
            try:
                sync.sync(place, agents, log_once, self._look(place, set()))
            except BaseException:
                store.remove(place.repository, store.URGENT)  # or it would never rest
                raise
            self._look(place, set())  # for the files that the others have changed

        now = time.monotonic()
        if urgent or now >= self._sync_at:
            if self._syncing.busy:
                return _SHORTEST_REST / 2
            self._sync_at = now + SYNC_EVERY
            self._syncing.start(exchange)
        return self._sync_at - now


class Sharing(Task):
    def __init__(self) -> None:
        self._repositories: dict[str, _Repository] = {}
        self._mirroring = Job()

    def attend(self, moment: Update) -> float | None:
        stored = store.names()
        kinds = {name.rpartition(".")[2] for name in stored}
        waits = [self._mirror() if store.UNMIRRORED in kinds else None]
        places: dict[str, Checkout] = {}
        agents: dict[str, list[Agent]] = {}
        for agent in moment.fleet.agents:
            place = agent.checkout
            if place and place.common_dir and agent.state is not State.STOPPED:
                places.setdefault(place.common_dir, place)
                agents.setdefault(place.common_dir, []).append(agent)
        teams = [p for p, _ in membership.everywhere(log_once)] if store.JOINED in kinds else []
        joined = {place.repository: place for place in teams}
        known, self._repositories = self._repositories, {}
        for path, place in (places | joined).items():
            if path not in joined and not _may_overlap(path, stored):
                continue
            each = self._repositories[path] = known.get(path) or _Repository()
            busy = {a.checkout.worktree for a in agents.get(path, ()) if a.checkout}
            waits.append(each.keep_overlaps(place, {w: moment.active_at[w] for w in busy}))
            if path in joined:
                urgent = store.name(path, store.URGENT) in stored
                waits.append(each.keep_in_sync(place, agents.get(path, ()), urgent))
        return min(filter(None, waits), default=None)

    def _mirror(self) -> float | None:
        waits = [mirror.due_in(worktree) for worktree in store.subjects(store.UNMIRRORED)]
        if 0 in waits and not self._mirroring.busy:
            self._mirroring.start(lambda: mirror.write_due(log_once))
        return min((wait or _SHORTEST_REST for wait in waits), default=None)

    def finish(self, *, replaced: bool) -> None:
        """The newest activity lands, throttle or not."""
        if not replaced:
            mirror.write_due(log_once, at_once=True)


def _may_overlap(repository: str, stored: set[str]) -> bool:
    linked = files.modified_at(f"{repository}/worktrees") is not None
    return linked or bool(stored and store.name(repository, store.OVERLAPS) in stored)


def has_team() -> bool:
    """A team is a reason for the watcher to stay, with or without agents."""
    return bool(membership.everywhere(log_once))
