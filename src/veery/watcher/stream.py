"""The fleet, again each time that it may have changed."""

import os
import threading
import time
from collections.abc import Iterator

from veery.agents import PROGRAMS
from veery.agents.protocols.reader import readers
from veery.agents.protocols.scan_context import ScanContext
from veery.fleet.verdict import SETTLE_S
from veery.model.agent import Agent, Fleet
from veery.model.evidence import Life, Source
from veery.system import files, paths
from veery.watcher.counter import Counter
from veery.watcher.scan_schedule import ScanSchedule
from veery.watcher.triggers import Triggers

_FALLBACK_POLL_S = 1.0
_MIN_GAP_S = 0.06
_REDRAW_S = 0.08
_MAX_LAG_S = 2.0
# State folders that hold no evidence, or that a scan writes.
_UNWATCHED = """agent-locks agents answers cache dialogs git history journal landings locks logs
past prompts rejected removed reviews snapshot status-reports turns"""


class Stream:
    """The scans, to iterate once. Other threads and signal handlers may call `wake` and `stop`."""

    def __init__(
        self,
        poll_share: float = 0.025,
        *,
        thrifty: bool = False,
        slowness: float = 1,
        minds_budgets: bool = False,
    ) -> None:
        """The first three pace the scans that no event asks for: see `ScanSchedule`."""
        self._schedule = ScanSchedule(poll_share, thrifty=thrifty, slowness=slowness)
        self._counter = Counter(minds_budgets=minds_budgets)
        self._triggers = Triggers()
        self._stopped = threading.Event()
        self._due = 0.0

    def wake(self) -> None:
        self._triggers.wake()

    def stop(self) -> None:
        self._stopped.set()
        self.wake()

    def scan_within(self, delay_s: float) -> None:
        self._due = min(self._due, time.monotonic() + delay_s)

    def __iter__(self) -> Iterator[tuple[Fleet, ScanContext]]:
        try:
            while not self._stopped.is_set():
                began, wakeup = time.monotonic(), self._triggers.take()
                fleet, context = self._schedule.scan(wakeup)
                spent = time.monotonic() - began
                self._due = (
                    began + _FALLBACK_POLL_S if self._triggers.watch_failed else self._schedule.due
                )
                if self._triggers.follow(_sources(fleet, context), _pids(fleet)):
                    self._schedule.distrust()
                    self.scan_within(SETTLE_S + 0.05)
                if wakeup.files or wakeup.pids:
                    self.scan_within(SETTLE_S + 0.05)  # the other sources are a little behind
                if any(_display_lags(agent, fleet.now) for agent in fleet.agents):
                    self._schedule.distrust()
                    self.scan_within(_REDRAW_S)
                yield fleet, context
                if wait_s := self._counter.run(fleet, context.settings):
                    self.scan_within(wait_s)
                self._triggers.wait(max(self._due - time.monotonic(), 0))
                # However many events come, scanning takes at most half of a core.
                gap = max(_MIN_GAP_S, min(2 * spent, 1) if wakeup else 0)
                self._stopped.wait(began + gap - time.monotonic())
        finally:
            self._triggers.close()


def _display_lags(agent: Agent, now: float) -> bool:
    """Whether fresh evidence is ahead of a title or screen, whose change no event will tell."""
    if not agent.claims or (display := agent.claims[-1]).source is not Source.DISPLAY:
        return False
    fresh = now - display.at < _MAX_LAG_S
    return fresh and any(claim.state is not agent.state for claim in agent.claims[:-1])


def _pids(fleet: Fleet) -> set[int]:
    return {a.process.pid for a in fleet.agents if a.process and a.life is not Life.DEAD}


def _sources(fleet: Fleet, context: ScanContext) -> set[str]:
    state = paths.state().rstrip("/")
    found = {state, paths.config_file()}
    try:
        inside = (f"{state}/{name}" for name in {*files.names_in(state)} - {*_UNWATCHED.split()})
        found |= set(filter(os.path.isdir, inside))
    except OSError:
        pass  # the fleet's warnings say so
    known = readers(context.settings)
    for program in {PROGRAMS[0], *(agent.program for agent in fleet.agents)} & set(known):
        found.update(known[program].watched(context.settings))
    for agent in fleet.agents:
        if agent.life is Life.ALIVE and all(c.source is not Source.PRESENCE for c in agent.claims):
            found.add(agent.transcript)
    return found
