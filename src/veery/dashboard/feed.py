"""Keeps the board up to date, in threads of its own."""

import os
import threading
import time
from collections.abc import Callable

from veery.config.settings import Settings
from veery.dashboard import colleagues
from veery.dashboard.board import Board
from veery.model.agent import Fleet
from veery.model.errors import ignore
from veery.operations.follow import Follower
from veery.operations.queue.keep_going import keep_going
from veery.operations.watcher import ensure_watcher
from veery.overview import project_status, projects
from veery.store.logs import log_crash

_PROJECTS_EVERY_S = 20.0
_PROJECTS_SHARE = 0.01  # of the time: searching many large repositories is slow


class Feed:
    """The source of the boards. `publish` is called from its threads."""

    def __init__(self, publish: Callable[[Board], object]) -> None:
        self._publish = publish
        self._stream = Follower()
        self._projects: tuple[project_status.ProjectStatus, ...] = ()
        self._fleet = Fleet((), (), (), 0)
        self._hooks_missing = False
        self._stopped = threading.Event()
        self._again = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def refresh(self, *, thoroughly: bool = False) -> None:
        self._stream.wake()
        if thoroughly:
            self._again.set()

    def stop(self) -> None:
        """Stop the threads without waiting: a scan may be stuck on a stalled tmux."""
        self._stopped.set()
        self._again.set()
        self._stream.stop()

    def join(self) -> None:
        self._thread.join()

    def _follow(self) -> None:
        slow: threading.Thread | None = None
        board = Board()
        try:
            for fleet, agents, warnings, context in self._stream:
                if self._stopped.is_set():
                    break
                self._fleet = fleet
                in_tmux = "TMUX" in os.environ and not context.unanswered
                team, notices = colleagues.load(fleet.now)
                board = Board(
                    agents,
                    self._projects,
                    (*warnings, *notices),
                    self._hooks_missing,
                    in_popup=in_tmux and context.pane_of(os.getpid()) is None,
                    colleagues=team,
                    quotas=fleet.quotas,
                    budget=fleet.budget,
                )
                self._publish(board)
                if slow is None:
                    slow = threading.Thread(target=self._refresh_projects, daemon=True)
                    slow.start()
        except Exception as error:
            notice = f"no longer live, after a bug in veery: see {log_crash(error)}"
            self._publish(board._replace(notices=(notice,)))
        finally:
            if slow:
                slow.join()

    def _refresh_projects(self) -> None:
        """Follow the projects and the hooks' set-up, which are slow, after the first paint."""
        from veery.operations.setup import hooks_are_missing

        pause, check_hooks = 0.3, True
        while True:
            check_hooks |= self._again.wait(pause)
            self._again.clear()
            if self._stopped.is_set():
                return
            began, settings = time.monotonic(), Settings.load()
            nobody = Fleet((), (), (), time.time())
            before = self._projects, self._hooks_missing
            ensure_watcher()
            keep_going(self._fleet)
            self._projects = tuple(
                project_status.status_or_cause(path, nobody, settings, self._stopped)
                for path in projects.listed(settings, ignore)
            )
            pause = max(_PROJECTS_EVERY_S, (time.monotonic() - began) / _PROJECTS_SHARE)
            if check_hooks:
                self._hooks_missing, check_hooks = hooks_are_missing(settings), False
            if before != (self._projects, self._hooks_missing):
                self._stream.wake()
