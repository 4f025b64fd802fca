"""Decides how much of a large fleet is read again at each scan. A small one is read whole."""

import time
from collections.abc import Iterable

from veery.agents.protocols.scan_context import ScanContext
from veery.fleet import rescan
from veery.fleet.verdict import SETTLE_S
from veery.model.agent import Agent, Fleet
from veery.model.evidence import Life
from veery.overview.fleet import scan_without_counting, with_last_usage, with_worktrees
from veery.store import counts
from veery.watcher.triggers import Wakeup

POLL_S = 4.5  # for what no event tells: Ctrl-Z, start-up dialogs, pane focus, staleness
LARGE_FLEET = 40  # agents
_LARGE_FLEET_AT_REST = 10
_MAX_PAUSE_S = 20.0
_MAX_SLOWED_PAUSE_S = 60.0


class ScanSchedule:
    def __init__(self, poll_share: float, *, thrifty: bool = False, slowness: float = 1) -> None:
        """`poll_share` is the share of a core for whole scans that no event asks for. `thrifty`
        makes them rarer, for a reader that shows no git state: no event tells of that.
        `slowness` stretches the time between the polls of a large fleet."""
        self._poll_share, self._thrifty, self._slowness = poll_share, thrifty, slowness
        self._last: tuple[Fleet, ScanContext] | None = None
        self._whole_due = self._polled_at = 0.0
        self._unsettled: set[int] = set()  # the pids of agents whose other sources may lag

    @property
    def due(self) -> float:
        """The time of the next scan if nothing happens."""
        return self._polled_at + POLL_S * self._slowness if self._is_large else self._whole_due

    @property
    def _is_large(self) -> bool:
        agents = self._last[0].agents if self._last else ()
        may_rest = self._thrifty and len(agents) >= _LARGE_FLEET_AT_REST
        return len(agents) >= LARGE_FLEET or (
            may_rest and _announce_changes(agents) and not any(agent.is_busy for agent in agents)
        )

    def distrust(self) -> None:
        """Make the next scan without an event a whole one: something may change unannounced."""
        self._whole_due = min(self._whole_due, time.monotonic())

    def scan(self, wakeup: Wakeup) -> tuple[Fleet, ScanContext]:
        began = time.monotonic()
        narrow = self._is_large and not wakeup.other and (wakeup or began < self._whole_due)
        if narrow and self._last and (fleet := self._rescan(*self._last, wakeup, began)):
            self._last = fleet, self._last[1]
            if not self._is_large:  # any longer
                self._whole_due = min(self._whole_due, began + POLL_S)
            return self._last
        cpu_before = time.thread_time()
        self._last = scan_without_counting()
        affordable_s = min((time.thread_time() - cpu_before) / self._poll_share, _MAX_PAUSE_S)
        pause_s = max(POLL_S, affordable_s)
        if self._is_large and _announce_changes(self._last[0].agents):
            pause_s = min(pause_s * (10 if self._thrifty else 5), _MAX_SLOWED_PAUSE_S)
        self._whole_due = began + (SETTLE_S if wakeup and self._is_large else pause_s)
        self._polled_at = began
        self._unsettled = set()
        return self._last

    def _rescan(
        self, fleet: Fleet, context: ScanContext, wakeup: Wakeup, now: float
    ) -> Fleet | None:
        pids = {*wakeup.pids, *self._unsettled}
        if now > self._whole_due + _MAX_PAUSE_S:  # there has been news all the time
            return None
        if now - self._polled_at >= POLL_S * self._slowness:
            self._polled_at = now
            paused = rescan.suspended_or_resumed(fleet, context)
            if paused is None or not rescan.relist_panes(context):
                return None
            pids |= paused
        changed = wakeup.files - {counts.FORMAT.path()}
        if not (found := rescan.update_fleet(fleet, context, changed, pids)):
            return None
        fleet, fresh = found
        self._unsettled = {
            agent.process.pid
            for agent in fresh
            if agent.process and agent.presence
            if fleet.now - max(claim.at for claim in agent.claims) < SETTLE_S
        }
        return with_last_usage(_with_worktrees(fleet, fresh) if fresh else fleet, context.settings)


def _announce_changes(agents: Iterable[Agent]) -> bool:
    return all(agent.presence for agent in agents if agent.life is not Life.DEAD)


def _with_worktrees(fleet: Fleet, fresh: list[Agent]) -> Fleet:
    """A workflow is shared with the others in the worktree, and shows all their subagents."""
    places = {agent.checkout and agent.checkout.worktree for agent in fresh}
    near = tuple(a for a in fleet.agents if (a.checkout and a.checkout.worktree) in places)
    if not any(a.subagents or a.workflow for a in near):
        near = tuple(fresh)
    done = {agent.id: agent for agent in with_worktrees(fleet._replace(agents=near)).agents}
    return fleet._replace(agents=tuple(done.get(agent.id, agent) for agent in fleet.agents))
