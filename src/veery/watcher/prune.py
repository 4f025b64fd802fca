"""Removes old logs, and what crashed writers left behind. A scan prunes the agents' records."""

import os
import time
from contextlib import suppress

from veery.sharing import store as sharing_store
from veery.store import agent_locks, past, reviews, status_reports
from veery.system import files, paths
from veery.watcher.task import Task, Update
from veery.workflow import store as workflow_store
from veery.worktrees import archive, landings, records

_HOUR_S = 3600
_DAY_S = 86400
_KEPT_FOR_S = {
    "logs": 14 * _DAY_S,
    "rejected": 7 * _DAY_S,
    "cache": _DAY_S,
    agent_locks.FOLDER: _DAY_S,
    landings.FOLDER: 7 * _DAY_S,
    past.FOLDER: archive.KEPT_DAYS * _DAY_S,
    archive.FOLDER: 365 * _DAY_S,  # they also tell which project a conversation was in
    status_reports.FOLDER: 30 * _DAY_S,
    records.FOLDER: 30 * _DAY_S,
    reviews.FOLDER: 90 * _DAY_S,
}


class Pruning(Task):
    _due = 0.0

    def run(self, update: Update) -> float | None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _HOUR_S
            workflow_store.prune()
            sharing_store.prune()
            for folder in ("", *files.names_in(paths.state())):
                with suppress(OSError), os.scandir(paths.state(folder)) as listing:
                    for file in listing:
                        unfinished = file.name.startswith(".") and file.name.endswith(".tmp")
                        kept_for_s = _HOUR_S if unfinished else _KEPT_FOR_S.get(folder)
                        if kept_for_s and file.is_file():
                            _remove_if_older(file.path, update.fleet.now - kept_for_s)
        return None


def _remove_if_older(path: str, oldest: float) -> None:
    if (files.modified_at(path) or oldest) < oldest:
        files.remove(path)
