"""Waits for processes to exit: on pidfds on Linux, on a kqueue on macOS."""

import os
import select
import selectors
import sys
from contextlib import suppress


class Exits:
    """Makes `selector` ready when a followed process exits. On Linux the data is its pid.

    Where the system has no means for that, or no descriptors left, it does nothing.
    """

    def __init__(self, selector: selectors.BaseSelector) -> None:
        self._selector = selector
        self._followed: dict[int, int | None] = {}
        if sys.platform == "darwin":
            self._queue = select.kqueue()
            selector.register(self._queue.fileno(), selectors.EVENT_READ)

    def follow(self, pids: set[int]) -> None:
        """Exactly these from now on. An exit is signalled until the next call."""
        if sys.platform == "darwin":
            self._queue.control(None, len(self._followed), 0)
        for pid in self._followed.keys() - pids:
            if (descriptor := self._followed.pop(pid)) is not None:
                self._selector.unregister(descriptor)
                os.close(descriptor)
        room = os.sysconf("SC_OPEN_MAX") - 128 - len(self._followed)
        for pid in list(pids - self._followed.keys())[: max(room, 0)]:
            self._followed[pid] = None
            with suppress(OSError, AttributeError):
                if sys.platform == "darwin":
                    note = select.kevent(pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
                    self._queue.control([note], 0)
                else:
                    self._followed[pid] = descriptor = os.pidfd_open(pid)
                    self._selector.register(descriptor, selectors.EVENT_READ, pid)

    def close(self) -> None:
        self.follow(set())
        if sys.platform == "darwin":
            self._queue.close()
