"""Starts, stops and asks about the watcher, and follows the changes that it sees."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from veery.model.agent import Fleet
from veery.model.loose import Json
from veery.model.times import iso
from veery.system import installation
from veery.watcher import control
from veery.watcher.changes import Change, Changes

__all__ = ["Change", "ensure_watcher", "start_watcher", "stop_watcher", "watch", "watcher_status"]


class WatcherStatus(NamedTuple):
    pid: int | None
    since: float | None
    stopped: bool  # by `stop_watcher`, so that nothing starts it

    def json(self) -> Json:
        return {"running": self.pid is not None, **self._asdict(), "since": iso(self.since)}


def watcher_status() -> WatcherStatus:
    process = control.running()
    return WatcherStatus(process and process.pid, process and process.started_at, control.is_held())


def start_watcher() -> WatcherStatus:
    control.start()
    return watcher_status()


def stop_watcher() -> WatcherStatus:
    control.stop(hold=True)
    return watcher_status()


def ensure_watcher() -> None:
    """Start the watcher unless it runs or was stopped. Never waits, and never fails."""
    control.ensure()


def watch(due_in_s: Callable[[], float] | None = None) -> Iterator[tuple[Fleet, list[Change]]]:
    """The fleet each time that it may have changed, with the changes since the time before.

    `due_in_s` says how soon the next one is wanted even if nothing happens.
    """
    from veery.watcher.stream import Stream

    installation.import_all()
    stream, changes = Stream(), None
    for fleet, _ in stream:
        changes = changes or Changes(fleet.agents, fleet.now)
        yield fleet, list(changes.since_last(fleet.agents, fleet.now))
        if due_in_s:
            stream.scan_within(due_in_s())
