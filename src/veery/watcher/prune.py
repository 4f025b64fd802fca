"""Removes old logs, and what crashed writers left behind. Looking prunes the agents' records."""

import os
import time
from contextlib import suppress

from veery.sharing import store as sharing_store
from veery.system import files, paths
from veery.watcher.task import Task, Update
from veery.workflow import store as workflow_store

_EVERY = 3600
_DAY = 86400
_KEPT_FOR = {"logs": 14 * _DAY, "rejected": 7 * _DAY, "cache": _DAY}


class Pruning(Task):
    _due = 0.0

    def attend(self, moment: Update) -> float | None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _EVERY
            workflow_store.prune()
            sharing_store.prune()
            for folder in ("", *files.names_in(paths.state())):
                with suppress(OSError), os.scandir(paths.state(folder)) as listing:
                    for file in listing:
                        unfinished = file.name.startswith(".") and file.name.endswith(".tmp")
                        kept_for = _EVERY if unfinished else _KEPT_FOR.get(folder)
                        if kept_for and file.is_file():
                            _remove_if_older(file.path, moment.fleet.now - kept_for)
        return None


def _remove_if_older(path: str, oldest: float) -> None:
    if (files.modified_at(path) or oldest) < oldest:
        files.remove(path)
