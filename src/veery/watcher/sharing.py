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
from veery.watcher import edits
from veery.watcher.task import Job, Task, Update, log_once

SYNC_EVERY_S = 30.0
_SCAN_EVERY_S = 20.0
_QUIET_SHARE = 0.001  # of the time, for scanning worktrees in which no agent is active
_BUSY_SHARE = 0.1
_MIN_PAUSE_S = 2.0
_SCAN_SLOTS = threading.BoundedSemaphore(2)


class _Repository:
    def __init__(self) -> None:
        self._finder, self._finder_lock = OverlapFinder(), threading.Lock()
        self._scanning, self._syncing = Job(), Job()
        self._active_at: dict[str, float] = {}  # what the last scan has taken account of
        self._scanned_at = self._paused_until = self._sync_at = -float("inf")
        self._cost_s = 0.0  # of the last scan of all worktrees
        self._read_at, self._known = 0.0, list[Checkout]()  # when that began, and which it found

    def keep_overlaps(self, place: Checkout, active_at: dict[str, float]) -> float | None:
        """Start a scan if one is due. Returns the seconds that it has to wait, if any."""
        changed = {path for path, at in active_at.items() if at != self._active_at.get(path)}
        now = time.monotonic()
        overdue = now - self._scanned_at >= max(_SCAN_EVERY_S, self._cost_s / _QUIET_SHARE)
        if not (changed or overdue):
            return None
        if self._scanning.busy or now < self._paused_until:
            return max(self._paused_until - now, _MIN_PAUSE_S / 2)
        self._active_at = active_at
        self._scanned_at = now if overdue else self._scanned_at
        if len(worktrees.of(place)) > 1 or store.has(place.repository, store.JOINED):
            self._scanning.start(
                lambda: self._scan_all(place) if overdue else self._scan(place, changed)
            )
        else:
            store.remove(place.repository, store.OVERLAPS)
        return None

    def _scan_all(self, place: Checkout) -> None:
        began, clock, found = time.time(), time.monotonic(), worktrees.of(place)
        edited = {each.worktree for each in found if not edits.none_since(each, self._read_at)}
        if edited or found != self._known:
            self._scan(place, edited)
            self._cost_s = time.monotonic() - clock
        self._read_at, self._known = began, found

    def _scan(self, place: Checkout, only: set[str]) -> list[WorktreeChanges]:
        with self._finder_lock, _SCAN_SLOTS:
            began = time.monotonic()
            works = self._finder.scan_worktrees(place, log_once, only)
            self._finder.overlaps(place, works, log_once)
            ended = time.monotonic()
            self._paused_until = ended + max(_MIN_PAUSE_S, (ended - began) / _BUSY_SHARE)
            return works

    def keep_in_sync(self, place: Checkout, agents: Sequence[Agent], urgent: bool) -> float:
        """Start a sync if one is due. Returns the seconds until the next."""

        def exchange() -> None:
            try:
                sync.sync(place, agents, log_once, self._scan(place, set()))
            except BaseException:
                store.remove(place.repository, store.URGENT)  # or it would never rest
                raise
            self._scan(place, set())  # for the files that the others have changed

        now = time.monotonic()
        if urgent or now >= self._sync_at:
            if self._syncing.busy:
                return _MIN_PAUSE_S / 2
            self._sync_at = now + SYNC_EVERY_S
            self._syncing.start(exchange)
        return self._sync_at - now


class Sharing(Task):
    def __init__(self) -> None:
        self._repositories: dict[str, _Repository] = {}
        self._mirroring = Job()

    def run(self, update: Update) -> float | None:
        stored = store.names()
        kinds = {name.rpartition(".")[2] for name in stored}
        waits = [self._mirror() if store.UNMIRRORED in kinds else None]
        places: dict[str, Checkout] = {}
        agents: dict[str, list[Agent]] = {}
        for agent in update.fleet.agents:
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
            waits.append(each.keep_overlaps(place, {w: update.active_at[w] for w in busy}))
            if path in joined:
                urgent = store.name(path, store.URGENT) in stored
                waits.append(each.keep_in_sync(place, agents.get(path, ()), urgent))
        return min(filter(None, waits), default=None)

    def _mirror(self) -> float | None:
        waits = [mirror.due_in_s(worktree) for worktree in store.subjects(store.UNMIRRORED)]
        if 0 in waits and not self._mirroring.busy:
            self._mirroring.start(lambda: mirror.write_due(log_once))
        return min((wait or _MIN_PAUSE_S for wait in waits), default=None)

    def finish(self, *, replaced: bool) -> None:
        """Write the mirrors that are behind, whatever their throttle says."""
        if not replaced:
            mirror.write_due(log_once, at_once=True)


def _may_overlap(repository: str, stored: set[str]) -> bool:
    linked = files.modified_at(f"{repository}/worktrees") is not None
    return linked or bool(stored and store.name(repository, store.OVERLAPS) in stored)


def has_team() -> bool:
    """A team is a reason for the watcher to stay, with or without agents."""
    return bool(membership.everywhere(log_once))
