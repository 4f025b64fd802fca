"""Lists the panes of all the user's tmux servers."""

import threading
from collections.abc import Iterable

from veery.config.keys.fleet import TMUX_SOCKET, TMUX_SOCKETS
from veery.config.settings import Settings
from veery.model.errors import VeeryError, Warn
from veery.model.events import HookRecord
from veery.store.workers import Worker
from veery.system import programs, tmux


class _Question(threading.Thread):
    """In a thread, so that the scan goes on, and stalled servers are waited for together."""

    def __init__(self, socket: str) -> None:
        super().__init__(daemon=True)
        self._socket = socket
        self._answer: list[tmux.Pane] | Exception = []
        self.start()

    def run(self) -> None:
        try:
            self._answer = tmux.Tmux(self._socket).panes()
        except Exception as error:
            self._answer = error

    def answer(self) -> list[tmux.Pane]:
        self.join()
        if isinstance(self._answer, Exception):
            raise self._answer
        return self._answer


class Panes:
    """The servers that are known without any record are asked at once."""

    def __init__(self, settings: Settings) -> None:
        named = [*settings.get(TMUX_SOCKETS), settings.get(TMUX_SOCKET)]
        sockets = tmux.sockets(map(tmux.socket_path, filter(None, named)))
        self._asked = {socket: _Question(socket) for socket in sockets}

    def all(
        self, placed: Iterable[HookRecord | Worker], warn: Warn
    ) -> tuple[list[tmux.Pane], frozenset[str]]:
        """The panes, and the sockets of the servers that did not answer."""
        more = {each.socket for each in placed} - {"", *self._asked}
        for socket in {*(tmux.sockets(more) if more else ())} - {*self._asked}:
            self._asked[socket] = _Question(socket)
        panes, unanswered = [], set()
        for socket, question in sorted(self._asked.items()):
            try:
                panes += question.answer()
            except VeeryError as error:
                unanswered.add(socket)
                missing = isinstance(error, programs.NotInstalled)
                warn(f"{error.cause}; panes are not known" if missing else error.cause)
        return panes, frozenset(unanswered)
