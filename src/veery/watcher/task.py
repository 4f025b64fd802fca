"""What the watcher does with each scan of the fleet."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

from veery.agents.protocols.scan_context import ScanContext
from veery.model.agent import Agent, Fleet
from veery.model.errors import VeeryError
from veery.store.logs import log, log_crash
from veery.system import tmux
from veery.system.tmux import Client


class _Placed(Protocol):
    path: str


T = TypeVar("T", bound=_Placed)
_logged: set[str] = set()


@dataclass
class Update:
    """The result of one scan."""

    fleet: Fleet  # of this machine
    context: ScanContext
    remote: Sequence[Agent] = ()  # the agents of other hosts

    @cached_property
    def in_view(self) -> set[tuple[str, str]]:
        """The socket and id of each pane in a window that a client shows."""
        return {(pane.socket, pane.id) for pane in self.context.panes if pane.window_shown}

    @cached_property
    def clients(self) -> list[Client]:
        attached = {socket for socket, _ in self.in_view}
        return [client for socket in sorted(attached) for client in tmux.clients(socket)]

    @cached_property
    def active_at(self) -> dict[str, float]:
        """The time of the last activity of any agent, by its worktree."""
        found: dict[str, float] = {}
        for agent in self.fleet.agents:
            if agent.checkout:
                path = agent.checkout.worktree
                found[path] = max(found.get(path, 0), agent.last_activity_at or 0)
        return found

    def in_focus(self, agent: Agent, *, hurried: bool = False) -> bool:
        """`hurried` spares a call of tmux, and may miss a window that has just come into view."""
        if agent.host or not agent.tmux:
            return False
        where = (agent.tmux.socket, agent.tmux.pane)
        listed_now = self.context.now == self.fleet.now
        if (listed_now or hurried) and where not in self.in_view:
            return False
        return any((c.socket, c.pane) == where and c.focused for c in self.clients)


class Task(ABC):
    @abstractmethod
    def run(self, update: Update) -> float | None:
        """Do the task; slow work goes to a thread. May return the seconds until the next scan."""

    def finish(self, *, replaced: bool) -> None:
        """The watcher ends. `replaced` says that another takes over at once."""
        return


def log_once(message: str) -> bool:
    """Log a message unless it has been logged before. Returns whether it was new."""
    if is_new := message not in _logged and len(_logged) < 100:
        _logged.add(message)
        log("watcher", message)
    return is_new


@contextmanager
def logging_failures(name: str) -> Iterator[None]:
    """Let the watcher go on after a failure. One that keeps coming is logged once."""
    try:
        yield
    except Exception as error:
        if log_once(f"{name}: {error}") and not isinstance(error, VeeryError | OSError):
            log_crash(error)


def for_each(items: Iterable[T], act: Callable[[T], None]) -> None:
    for item in items:
        with logging_failures(f"{act.__name__} in {item.path}"):
            act(item)


class Job:
    """Runs one function at a time, off the main thread."""

    busy = False

    def start(self, work: Callable[[], object]) -> None:
        def run() -> None:
            with logging_failures("in the background"):
                work()
            self.busy = False

        self.busy = True
        threading.Thread(target=run, daemon=True).start()
