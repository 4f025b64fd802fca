"""What a reader has to go on."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.model.events import Record
from veery.model.process import Process
from veery.system.processes import Processes
from veery.system.tmux import Pane, Tmux


class Scene:
    """One look at the machine, shared by the readers so that nothing is read twice."""

    def __init__(
        self,
        settings: Settings,
        now: float,
        processes: Processes,
        panes: Sequence[Pane],
        records: Sequence[Record],
        unanswered: frozenset[str] = frozenset(),
    ) -> None:
        self.settings = settings
        self.now = now
        self.processes = processes
        self.panes = panes
        self.records = records
        self.unanswered = unanswered  # sockets of tmux servers whose panes are not known
        self.warnings: list[str] = []
        self._by_pid: dict[int, Pane] = {}
        for pane in panes:
            if not pane.dead:
                self._by_pid.setdefault(pane.pid, pane)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def pane_of(self, pid: int) -> Pane | None:
        """By ancestry, since a pane variable can be inherited from anywhere."""
        lineage = self.processes.lineage(pid)
        return next((self._by_pid[p.pid] for p in lineage if p.pid in self._by_pid), None)

    def in_panes(self, matches: Callable[[Process], bool]) -> Iterator[Process]:
        """The outermost processes in the panes that match: a wrapper, and not its child."""
        queue = [process for pid in self._by_pid if (process := self.processes.get(pid))]
        for process in queue:
            if matches(process):
                yield process
            else:
                queue += self.processes.children(process.pid)

    def screens(self, panes: Iterable[Pane]) -> dict[Pane, str]:
        """The last resort. It costs one tmux call for each server, so ask for all at once."""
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
