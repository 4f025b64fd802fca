"""Follows the agents of this machine and of all hosts, for a front end that stays open."""

from collections.abc import Iterator
from typing import NamedTuple

from veery.agents.protocols.scan_context import ScanContext
from veery.model.agent import Agent, Fleet
from veery.remote import hosts
from veery.watcher.stream import Stream


class Scan(NamedTuple):
    fleet: Fleet  # of this machine
    agents: tuple[Agent, ...]  # with those of the hosts; those that need you first
    warnings: tuple[str, ...]  # likewise
    context: ScanContext


class Follower:
    """The scans, to iterate once. Other threads may call `wake` and `stop`."""

    def __init__(self, slowness: float = 1) -> None:
        self._stream = Stream(0.007, slowness=slowness)
        self._hosts = hosts.Hosts(self._stream.wake)

    def wake(self) -> None:
        self._stream.wake()

    def stop(self) -> None:
        """It does not wait: a scan may be stuck on a stalled tmux."""
        self._stream.stop()
        self._hosts.close()

    def __iter__(self) -> Iterator[Scan]:
        try:
            for fleet, context in self._stream:
                asked = self._hosts.current(context.settings)
                troubles = filter(None, (hosts.trouble(host, fleet.now) for host in asked))
                agents = hosts.merged(fleet, asked).agents if asked else fleet.agents
                yield Scan(fleet, agents, (*troubles, *fleet.warnings), context)
        finally:
            self._hosts.close()
