"""What the watcher does with each look at the fleet."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol

from veery.agents.protocols.scan_context import ScanContext
from veery.model.agent import Agent, Fleet
from veery.system import clients
from veery.system.clients import Client


class Update:
    """One look at the fleet."""

    def __init__(
        self,
        fleet: Fleet,
        context: ScanContext,
        wake: Callable[[], None],
        remote: Sequence[Agent] = (),
    ) -> None:
        self.fleet = fleet  # of this machine
        self.remote = remote  # the agents of other hosts
        self.context = context
        self.settings = context.settings
        self.wake = wake  # asks for another look, from any thread

    @cached_property
    def in_view(self) -> set[tuple[str, str]]:
        """The socket and id of each pane in a window that a client shows."""
        return {(pane.socket, pane.id) for pane in self.context.panes if pane.window_shown}

    @cached_property
    def clients(self) -> list[Client]:
        attached = {socket for socket, _ in self.in_view}
        return [client for socket in sorted(attached) for client in clients.attached(socket)]

    @cached_property
    def active_at(self) -> dict[str, float]:
        """When a live or stopped agent last did something, by its worktree."""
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


class Task(Protocol):
    def attend(self, moment: Update) -> float | None:
        """Must be quick: slow work goes to a thread. May ask for a look within so many seconds."""

    def finish(self, *, replaced: bool) -> None:
        """The watcher ends. `replaced` says that another takes over at once."""
