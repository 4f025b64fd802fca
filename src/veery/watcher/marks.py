"""Keeps each window's mark in step with the agents in it."""

import time
from contextlib import suppress

from veery.config.keys.watcher import MARKS, RENAME_WINDOWS
from veery.fleet.gather import survey
from veery.fleet.groups import roll_up
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import State
from veery.system.tmux import Tmux
from veery.watcher import windows
from veery.watcher.duty import Moment
from veery.watcher.windows import Mark

_RECHECK = 9.0  # how often the windows are read although no agent has changed
_SHOWN_FOR = 1.0  # how long ⚫ stays on a window that is in view


class Server:
    """What the watcher knows of its marks on one tmux server."""

    def __init__(self, socket: str) -> None:
        self.tmux = Tmux(socket)
        self.marked = True  # until a look shows otherwise: an earlier watcher may have left some
        self._wanted: dict[str, Mark] = {}
        self._checked_at = 0.0
        self._theme: str | None = None
        self._stopped_at: dict[str, float] = {}

    def update(self, wanted: dict[str, Mark], shown: set[str], *, rename: bool) -> float | None:
        now = time.monotonic()
        seen = {id for id in shown if now - self._stopped_at.get(id, now) >= _SHOWN_FOR}
        due = self.marked and now - self._checked_at >= _RECHECK
        if wanted != self._wanted or seen or due:
            self._reconcile(wanted, seen, rename, now)
        return _SHOWN_FOR if shown & self._stopped_at.keys() else None

    def _reconcile(self, wanted: dict[str, Mark], seen: set[str], rename: bool, now: float) -> None:
        found, theme = windows.read(self.tmux)
        owner = windows.owner()
        commands: list[str] = []
        stopped_at = {}
        for window in found:
            mark = wanted.get(window.id)
            if window.owner != owner and (window.owner or not mark):
                continue
            if not mark and window.id in seen:
                commands += windows.clear(window)
                continue
            if not mark:
                stopped_at[window.id] = self._stopped_at.get(window.id, now)
            mark = mark or Mark(State.STOPPED)
            commands += windows.put(window, mark, rename=rename, new_theme=theme != self._theme)
        self.tmux.script(commands)
        self._wanted, self._theme, self._checked_at = wanted, theme, now
        self._stopped_at = stopped_at
        self.marked = bool(wanted or stopped_at)

    def clear(self) -> None:
        with suppress(VeeryError):
            own = (w for w in windows.read(self.tmux)[0] if w.owner == windows.owner())
            self.tmux.script(command for window in own for command in windows.clear(window))


class Marks:
    def __init__(self) -> None:
        self._servers: dict[tuple[str, str], Server] = {}

    def attend(self, moment: Moment) -> float | None:
        if not moment.settings.get(MARKS):
            self.finish(replaced=False)
            return None
        panes = moment.scene.panes
        members: dict[str, dict[str, list[Agent]]] = {}
        for agent in moment.fleet.agents:
            place = agent.tmux
            if place and place.window and agent.state is not State.STOPPED:
                members.setdefault(place.socket, {}).setdefault(place.window, []).append(agent)
        keys = {(pane.socket, pane.server) for pane in panes}
        keys |= {key for key in self._servers if key[0] in moment.scene.unanswered}
        self._servers = {key: self._servers.get(key) or Server(key[0]) for key in keys}
        waits = []
        for (socket, _), server in self._servers.items():
            if socket not in moment.scene.unanswered:
                wanted = {id: _mark(some) for id, some in members.get(socket, {}).items()}
                shown = {p.window for p in panes if p.window_shown and p.socket == socket}
                with suppress(VeeryError):  # it is tried again at the next look
                    rename = moment.settings.get(RENAME_WINDOWS)
                    waits.append(server.update(wanted, shown, rename=rename))
        return min(filter(None, waits), default=None)

    def finish(self, *, replaced: bool) -> None:
        if not replaced:
            while self._servers:
                self._servers.popitem()[1].clear()


def _mark(agents: list[Agent]) -> Mark:
    group = roll_up("window", "", "", agents)
    return Mark(group.state, group.needs_you, agents[0].program or agents[0].name)


def clear_everywhere() -> None:
    """Also those of a watcher that was killed."""
    for socket in {pane.socket for pane in survey()[1].panes}:
        Server(socket).clear()
