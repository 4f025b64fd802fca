"""The slow facts: from the watcher's snapshot, or else found out here and now."""

import time

from veery.model import loose
from veery.model.loose import Json
from veery.store import snapshot
from veery.system import files, paths

_STALE_AFTER_S = 30
_GIT_TIMEOUT_S = 1.0


class Sources:
    def __init__(self, worktree: str) -> None:
        """Ask for the worktree's facts, and start the watcher if none runs."""
        self._worktree = worktree
        self._watched = files.is_locked(paths.state("locks", "watcher"))
        snapshot.request(worktree)
        if not self._watched:
            from veery.watcher import control

            control.ensure()
        self._prepared = snapshot.FACTS.load(paths.key(worktree)) or {}

    def options(self) -> Json:
        options = loose.table(self._prepared, "options")
        if options and self._prepared.get("stamp") == snapshot.settings_stamp(self._worktree):
            return options
        from veery.overview import statusline_facts

        return statusline_facts.options(self._worktree)

    def changed_files(self) -> float | None:
        """The number of changed files; None if the count is too old, or git takes too long."""
        counted_at = loose.number(self._prepared, "counted_at")
        if self._watched and counted_at:
            return loose.number(self._prepared, "changed") if _is_fresh(counted_at) else None
        from veery.overview import statusline_facts

        return statusline_facts.changed_files(self._worktree, _GIT_TIMEOUT_S)

    def fleet(self) -> Json:
        """The fleet's facts, with `stale` set if the watcher has not confirmed them lately."""
        if self._watched and (fleet := snapshot.FACTS.load(snapshot.FLEET)):
            confirmed_at = files.modified_at(snapshot.FACTS.path(snapshot.FLEET)) or 0
            return fleet | {"stale": not _is_fresh(confirmed_at)}
        from veery.overview import statusline_facts

        return statusline_facts.of_fleet(statusline_facts.scan())


def _is_fresh(moment: float) -> bool:
    return abs(time.time() - moment) <= _STALE_AFTER_S
