"""The slow facts: from the watcher's snapshot, or else found out here and now."""

from veery.model import loose
from veery.model.loose import Json
from veery.statusline.reuse import Keeper
from veery.store import snapshot
from veery.system import files, paths

_GIT_TIMEOUT_S = 1.0


class Sources:
    def __init__(self, worktree: str, keeper: Keeper) -> None:
        """Ask for the worktree's facts, and start the watcher if none runs."""
        self._worktree, self._key, self._keeper = worktree, paths.key(worktree), keeper
        self._watched = files.is_locked(paths.state("locks", "watcher"))
        self._used: list[str] = []  # the keys of the facts that must stay fresh
        snapshot.request(worktree)
        if not self._watched:
            from veery.watcher import control

            control.ensure()
        keeper.depend_on(snapshot.FACTS.path(self._key), *snapshot.settings_files(worktree))
        self._prepared = snapshot.FACTS.load(self._key) or {}

    def options(self) -> Json:
        options = loose.table(self._prepared, "options")
        if options and self._prepared.get("stamp") == snapshot.settings_stamp(self._worktree):
            return options
        from veery.overview import statusline_facts

        return statusline_facts.options(self._worktree)

    def _is_fresh(self, key: str) -> bool:
        self._used.append(key)
        if not (is_fresh := snapshot.is_fresh(key)):
            self._keeper.give_up()
        return is_fresh

    def changed_files(self) -> float | None:
        """The number of changed files; None if the count is too old, or git takes too long."""
        if self._watched and "changed" in self._prepared:
            return loose.number(self._prepared, "changed") if self._is_fresh(self._key) else None
        from veery.overview import statusline_facts

        self._keeper.give_up()
        return statusline_facts.changed_files(self._worktree, _GIT_TIMEOUT_S)

    def fleet(self) -> Json:
        """The fleet's facts, with `stale` set if the watcher has not confirmed them lately."""
        self._keeper.depend_on(snapshot.FACTS.path(snapshot.FLEET))
        if self._watched and (fleet := snapshot.FACTS.load(snapshot.FLEET)):
            return fleet | {"stale": not self._is_fresh(snapshot.FLEET)}
        from veery.overview import statusline_facts
        from veery.overview.fleet import scan_without_counting

        self._keeper.give_up()
        return statusline_facts.of_fleet(scan_without_counting(only_news=True)[0])

    def finish(self) -> None:
        if self._watched:
            self._keeper.depend_on_watcher(self._key, self._used)
        else:
            self._keeper.give_up()
