"""Keeps the snapshot that status lines read, for as long as any asks for it."""

import os
import threading
import time
from contextlib import suppress

from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.overview import statusline_facts
from veery.store import snapshot
from veery.system import checkout, files
from veery.watcher import edits
from veery.watcher.task import Job, Task, Update

_RECOUNT_AFTER_S = 20
_GIT_TIMEOUT_S = 25
_MIN_PAUSE_S = 1.0
_PAUSE_FACTOR = 5  # a slow repository is left alone for so many times as long as its count took
_COUNTING = threading.BoundedSemaphore(3)


class _Worktree:
    def __init__(self, key: str, path: str) -> None:
        self.key, self.path = key, path
        self._place = checkout.locate(path)
        self._true_at = 0.0  # when the count was last known to be true
        self._facts: Json = {}
        self._writing = threading.Lock()
        self._counter = Job()
        self._cause: object = None  # what the last count has taken account of
        self._counted_at = self._paused_until = -float("inf")

    def run(self, active_at: float) -> float | None:
        """Start a count if one is due. Returns the seconds that it has to wait, if any."""
        stamp = snapshot.settings_stamp(self.path)
        if stamp != self._facts.get("stamp"):
            self._publish({"stamp": stamp, "options": statusline_facts.options(self.path)})
        now = time.monotonic()
        overdue = now - self._counted_at >= _RECOUNT_AFTER_S
        if overdue and not (self._place.git_dir and os.path.exists(self._place.git_dir)):
            self._place = checkout.locate(self.path)
        if not self._place.git_dir:
            return None
        cause = active_at, files.stamp(f"{self._place.git_dir}/index")
        if cause == self._cause and not overdue:
            return None
        if self._counter.busy:
            return None if overdue else _MIN_PAUSE_S
        if now < self._paused_until and not overdue:
            return self._paused_until - now
        self._counter.start(self._confirm if cause == self._cause else self._count)
        self._cause, self._counted_at = cause, now
        return None

    def _confirm(self) -> None:
        began = time.time()
        if self._facts.get("changed") is None or not edits.none_since(self._place, self._true_at):
            self._count()
        else:
            self._true_at = began
            snapshot.confirm(self.key, began)

    def _count(self) -> None:
        with _COUNTING, suppress(OSError, VeeryError):
            began, clock = time.time(), time.monotonic()
            changed = statusline_facts.changed_files(self.path, _GIT_TIMEOUT_S)
            pause_s = max(_MIN_PAUSE_S, _PAUSE_FACTOR * (time.monotonic() - clock))
            self._paused_until = time.monotonic() + pause_s
            self._true_at = began
            snapshot.confirm(self.key, began)
            self._publish({"changed": changed})

    def _publish(self, facts: Json) -> None:
        with self._writing:
            self._facts |= facts
            snapshot.FACTS.save(self._facts, self.key)


class Snapshots(Task):
    def __init__(self) -> None:
        self._worktrees: dict[str, _Worktree] = {}
        self._published = False

    def run(self, update: Update) -> float | None:
        known = self._worktrees
        self._worktrees = {}
        for key in snapshot.requested_keys(update.fleet.now):
            if key in known:
                self._worktrees[key] = known[key]
            elif path := loose.text(snapshot.REQUESTS.load(key) or {}, "worktree"):
                self._worktrees[key] = _Worktree(key, path)
        if not self._worktrees:
            self.finish(replaced=False)
            return None
        self._publish(statusline_facts.of_fleet(update.fleet))
        active_at = update.active_at
        waits = [each.run(active_at.get(each.path, 0)) for each in self._worktrees.values()]
        return min(filter(None, waits), default=None)

    def _publish(self, fleet: Json) -> None:
        snapshot.FACTS.save(fleet, snapshot.FLEET)
        snapshot.confirm(snapshot.FLEET, time.time())
        self._published = True

    def finish(self, *, replaced: bool) -> None:
        if self._published and not replaced:
            snapshot.FACTS.remove(snapshot.FLEET)
            self._published = False
