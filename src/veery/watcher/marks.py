"""Keeps each window's mark in step with the agents in it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from veery.config.keys.watcher import MARKS, RENAME_WINDOWS
from veery.fleet.groups import state_of
from veery.fleet.scan import scan_with_context
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import State
from veery.system.tmux import Tmux, TmuxError
from veery.watcher import windows
from veery.watcher.task import Task, Update
from veery.watcher.windows import Mark

_RECHECK_S = 9.0  # how often the windows are read although no agent has changed
_MANY_WINDOWS = 300  # windows, from which on that is done more rarely
_SHOWN_FOR_S = 1.0  # how long ⚫ stays on a window that is in view
_FEW_WINDOWS = 12  # windows, which are read without the others
# For each option that is set, tmux goes through all windows, and meanwhile serves nobody.
_BATCH_COST = 50_000  # commands times windows
_BATCH_PAUSE_S = 0.05


class Server:
    """What the watcher knows of its marks on one tmux server."""

    def __init__(self, socket: str) -> None:
        self.tmux = Tmux(socket)
        self.marked = True  # until a scan shows otherwise: an earlier watcher may have left some
        self._wanted: dict[str, Mark] = {}
        self._checked_at = -float("inf")
        self._size = 1  # its number of windows
        self._behind: list[str] = []  # the windows that the last slice had no room for
        self._themes: dict[str, str] = {}  # that each window's formats were made from
        self._stopped_at: dict[str, float] = {}

    def update(self, wanted: dict[str, Mark], shown: set[str], *, rename: bool) -> float | None:
        now = time.monotonic()
        seen = {id for id in shown if now - self._stopped_at.get(id, now) >= _SHOWN_FOR_S}
        changed = seen | {id for id, _ in wanted.items() ^ self._wanted.items()}
        interval_s = _RECHECK_S * max(self._size / _MANY_WINDOWS, 1)
        due = self.marked and now - self._checked_at >= interval_s
        known = all(id in wanted and self._shows_a_mark(id) for id in changed)
        overdue = now - self._checked_at >= 2 * interval_s  # with changes all the time
        if known and 0 < len(changed) <= _FEW_WINDOWS and not (rename or overdue):
            steps = (windows.change(id, self._wanted[id], wanted[id]) for id in changed)
            self.tmux.script(chain.from_iterable(steps))
            self._wanted = wanted
        elif due or len(changed) > _FEW_WINDOWS:
            self._reconcile(None, wanted, changed, seen, rename)
            self._checked_at = now
        elif changed or self._behind:
            self._reconcile({*changed, *self._behind[:_FEW_WINDOWS]}, wanted, changed, seen, rename)
        if self._behind:
            return _BATCH_PAUSE_S
        return _SHOWN_FOR_S if shown & self._stopped_at.keys() else None

    def _shows_a_mark(self, id: str) -> bool:
        return id in self._wanted and id in self._themes and id not in self._behind

    def _reconcile(
        self,
        only: set[str] | None,
        wanted: dict[str, Mark],
        changed: set[str],
        seen: set[str],
        rename: bool,
    ) -> None:
        found, theme = windows.read(self.tmux, only)
        self._size = len(found) if only is None else self._size
        owner, now = windows.owner(), time.monotonic()
        stopped_at = {id: at for id, at in self._stopped_at.items() if only and id not in only}
        needed: dict[str, list[str]] = {}
        for window in sorted(found, key=lambda window: window.id not in changed):
            id, mark = window.id, wanted.get(window.id)
            if window.owner != owner and (window.owner or not mark):
                continue
            if not mark and id in seen:
                needed[id] = windows.clear(window)
                continue
            if not mark:
                stopped_at[id] = self._stopped_at.get(id, now)
            mark, new_theme = mark or Mark(State.STOPPED), self._themes.get(id) != theme
            if commands := windows.put(window, mark, rename=rename, new_theme=new_theme):
                needed[id] = commands
        done = next(self._batches(needed), [])
        self.tmux.script(command for id in done for command in needed.pop(id))
        self._behind = [*needed, *(id for id in self._behind if only and id not in only)]
        self._themes = {id: self._themes[id] for id in self._themes.keys() & {*wanted, *stopped_at}}
        self._themes |= dict.fromkeys(done, theme)
        self._wanted, self._stopped_at = wanted, stopped_at
        self.marked = bool(wanted or stopped_at or self._behind)

    def _batches(self, needed: dict[str, list[str]]) -> Iterator[list[str]]:
        """The windows, in lots that keep tmux busy for no more than a moment."""
        batch: list[str] = []
        work = 0
        for id, commands in needed.items():
            batch.append(id)
            if (work := work + len(commands) * self._size) >= _BATCH_COST:
                yield batch
                batch, work = [], 0
        if batch:
            yield batch

    def clear(self) -> None:
        with suppress(VeeryError):
            found, owner = windows.read(self.tmux)[0], windows.owner()
            self._size = len(found)
            needed = {window.id: windows.clear(window) for window in found if window.owner == owner}
            for batch in self._batches(needed):
                with suppress(TmuxError):  # one of them has closed
                    self.tmux.script(command for id in batch for command in needed[id])


class Marks(Task):
    def __init__(self) -> None:
        self._servers: dict[tuple[str, str], Server] = {}

    def run(self, update: Update) -> float | None:
        if not update.context.settings.get(MARKS):
            self.finish(replaced=False)
            return None
        panes = update.context.panes
        members: dict[str, dict[str, list[Agent]]] = {}
        for agent in update.fleet.agents:
            place = agent.tmux
            if place and place.window and agent.state is not State.STOPPED:
                members.setdefault(place.socket, {}).setdefault(place.window, []).append(agent)
        keys = {(pane.socket, pane.server) for pane in panes}
        keys |= {key for key in self._servers if key[0] in update.context.unanswered}
        self._servers = {key: self._servers.get(key) or Server(key[0]) for key in keys}
        waits = []
        for (socket, _), server in self._servers.items():
            if socket not in update.context.unanswered:
                wanted = {id: _mark(some) for id, some in members.get(socket, {}).items()}
                shown = {p.window for p in panes if p.window_shown and p.socket == socket}
                with suppress(VeeryError):  # it is tried again at the next scan
                    rename = update.context.settings.get(RENAME_WINDOWS)
                    waits.append(server.update(wanted, shown, rename=rename))
        return min(filter(None, waits), default=None)

    def finish(self, *, replaced: bool) -> None:
        if not replaced:
            while self._servers:
                self._servers.popitem()[1].clear()


def _mark(agents: list[Agent]) -> Mark:
    needing = sum(agent.needs_you for agent in agents)
    return Mark(state_of(agents), needing, agents[0].program or agents[0].name)


def clear_everywhere() -> None:
    """Take the marks off all windows, also those that a killed watcher left."""
    for socket in {pane.socket for pane in scan_with_context()[1].panes}:
        Server(socket).clear()
