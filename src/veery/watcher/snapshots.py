"""Keeps the snapshot that status lines read, for as long as any asks for it."""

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
from veery.watcher.task import Job, Task, Update, for_each

_RECOUNT_AFTER_S = 20
_PRUNE_EVERY_S = 60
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

    def is_overdue(self) -> bool:
        return time.monotonic() - self._counted_at >= _RECOUNT_AFTER_S

    def run(self, active_at: float) -> float | None:
        """Start a count if something has happened. May return the seconds that it must wait."""
        cause = active_at, files.stamp(f"{self._place.git_dir}/index")
        if cause == self._cause:
            return None
        if (now := time.monotonic()) < self._paused_until or self._counter.busy:
            return max(self._paused_until - now, 0) or _MIN_PAUSE_S
        self._cause, self._counted_at = cause, now
        self._prepare_options()
        if self._place.git_dir:
            self._counter.start(self._count)
        return None

    def confirm(self) -> None:
        """For the edits that no agent has made. It may run git."""
        began, self._counted_at = time.time(), time.monotonic()
        self._prepare_options()
        if self._facts.get("changed") is not None and edits.none_since(self._place, self._true_at):
            self._true_at = began
            snapshot.confirm(self.key, began)
            return
        self._place = checkout.locate(self.path)
        if self._place.git_dir and not self._counter.busy:
            self._counter.start(self._count)

    def _prepare_options(self) -> None:
        """A status line that finds them outdated reads the settings itself."""
        stamp = snapshot.settings_stamp(self.path)
        if stamp != self._facts.get("stamp"):
            self._publish({"stamp": stamp, "options": statusline_facts.options(self.path)})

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
        self._published, self._confirming = False, Job()
        self._pruned_at = -float("inf")

    def run(self, update: Update) -> float | None:
        known = self._worktrees
        self._worktrees = {}
        if time.monotonic() - self._pruned_at >= _PRUNE_EVERY_S:
            self._pruned_at = time.monotonic()
            snapshot.prune(update.fleet.now)
        for key in snapshot.REQUESTS.list():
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
        overdue = [each for each in self._worktrees.values() if each.is_overdue()]
        if overdue and not self._confirming.busy:
            self._confirming.start(lambda: for_each(overdue, _Worktree.confirm))
        return min(filter(None, waits), default=None)

    def _publish(self, fleet: Json) -> None:
        snapshot.FACTS.save(fleet, snapshot.FLEET)
        snapshot.confirm(snapshot.FLEET, time.time())
        self._published = True

    def finish(self, *, replaced: bool) -> None:
        if self._published and not replaced:
            snapshot.FACTS.remove(snapshot.FLEET)
            self._published = False
