"""The inputs of one scan: processes, panes, hook records and workers."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from veery.config.keys.fleet import STALE_AFTER
from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.model.events import HookRecord
from veery.model.evidence import Observation
from veery.model.process import Process
from veery.store.workers import Worker
from veery.system.processes import Processes
from veery.system.tmux import Pane, Tmux


class ScanContext:
    """One snapshot of the machine, shared by the readers so that nothing is read twice."""

    def __init__(
        self,
        settings: Settings,
        processes: Processes,
        panes: Sequence[Pane],
        records: Sequence[HookRecord],
        workers: Sequence[Worker] = (),
        unanswered: frozenset[str] = frozenset(),
        only: Sequence[Process] | None = None,
    ) -> None:
        self.settings = settings
        self.stale_after_s = settings.get(STALE_AFTER) * 60
        self.now = self.began_at = time.time()
        self.processes = processes
        self.panes = panes
        self.records = records
        self.workers = workers
        self.unanswered = unanswered  # sockets of tmux servers whose panes are not known
        self.only = only  # set for a scan of just these processes
        self.warnings: list[str] = []
        self.viewers: dict[int, Process | None] = {}  # by the pid of each background job
        # A reader that names the files of an observation, and whether it has looked at its
        # children, may get it back in a later scan, by its pid. Its record then has no events.
        self.drawn_from: list[tuple[Observation, Sequence[str], bool]] = []
        self.unchanged: Mapping[int, Observation] = {}
        self._unclaimed: list[Process] | None = None
        self._by_pid: dict[int, Pane] = {}
        for pane in panes:
            if not pane.dead:
                self._by_pid.setdefault(pane.pid, pane)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def pane_of(self, pid: int) -> Pane | None:
        """The pane of a process, by ancestry: a pane variable can be inherited from anywhere."""
        lineage: Iterable[Process] = self.processes.lineage(pid)
        if self.viewers and (own := self.own_lineage(pid)):
            viewer = self.viewers.get(own[-1].pid)
            lineage = self.own_lineage(viewer.pid) if viewer else own
        return next((self._by_pid[p.pid] for p in lineage if p.pid in self._by_pid), None)

    def own_lineage(self, pid: int) -> list[Process]:
        """A process and its ancestors, up to a background job: all above that is shared."""
        found = []
        for process in self.processes.lineage(pid):
            found.append(process)
            if process.pid in self.viewers:
                break
        return found

    def in_panes(self, matches: Callable[[Process], bool]) -> list[Process]:
        """The outermost processes in the panes that match: a wrapper, and not its child.

        They are claimed, with all below them. Only the first call walks the process tree. With
        `only`, those processes are searched instead, whether or not they are in a pane.
        """
        walks = self._unclaimed is None and self.only is None
        queue = self._roots() if self._unclaimed is None else self._unclaimed
        found, claimed, self._unclaimed = [], set(), []
        for process in queue:
            if process.parent in claimed:
                claimed.add(process.pid)
            elif matches(process):
                claimed.add(process.pid)
                found.append(process)
            else:
                self._unclaimed.append(process)
                queue += self.processes.children(process.pid) if walks else ()
        return found

    def _roots(self) -> list[Process]:
        if self.only is None:
            return [process for pid in self._by_pid if (process := self.processes.get(pid))]
        # As this scan sees them: two readings of one process differ in their start times.
        unique = {own for process in self.only if (own := self.processes.find(process.id))}
        return sorted(unique, key=lambda p: len(list(self.processes.lineage(p.pid))))

    def unclaimed(self) -> list[Process]:
        """The processes in the panes that belong to no agent that has been found so far."""
        if self._unclaimed is None:
            self.in_panes(lambda process: False)
        return self._unclaimed or []

    def screens(self, panes: Iterable[Pane]) -> dict[Pane, str]:
        """The screens of these panes. It costs one tmux call for each server, so ask just once."""
        wanted = set(panes)
        shown: dict[Pane, str] = {}
        for socket in {pane.socket for pane in wanted}:
            here = [pane for pane in wanted if pane.socket == socket]
            try:
                texts = Tmux(socket).screens([pane.id for pane in here])
            except VeeryError as error:
                self.warn(error.cause)
            else:
                shown |= {pane: texts[pane.id] for pane in here if pane.id in texts}
        return shown
