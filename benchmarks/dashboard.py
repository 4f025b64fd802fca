"""The dashboard, on a terminal of 200 by 50."""

import contextlib
import fcntl
import os
import pty
import select
import statistics
import struct
import sys
import termios
import time

from benchmarks import fleets
from benchmarks.measuring import Figure, command, percentile, side_by_side

TARGETS_UP_TO = 200


class Screen:
    def __init__(self, box):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.began = time.perf_counter()
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        self.process = box.start("veery", **streams, start_new_session=True)
        os.close(slave)

    def read(self, *, until=None, seconds=30):
        """The ms until that text is drawn."""
        drawn, began = b"", time.perf_counter()
        while (left := began + seconds - time.perf_counter()) > 0:
            if select.select([self._master], [], [], left)[0]:
                drawn = drawn[-100:] + os.read(self._master, 1 << 20)
                if until and until.encode() in drawn:
                    return (time.perf_counter() - began) * 1000
        assert until is None, f"{until!r} was never drawn"
        return None

    def press(self, key):
        os.write(self._master, key.encode())

    def close(self):
        began = time.perf_counter()
        self.press("q")
        with contextlib.suppress(OSError):
            while os.read(self._master, 1 << 20):
                pass
        assert self.process.wait() == 0
        os.close(self._master)
        return (time.perf_counter() - began) * 1000


def _bound(size, target):
    return target if size <= TARGETS_UP_TO else None


def starts(box, size):
    importing = command(box, sys.executable, "-c", "import textual.app")
    paints, quits = [], []

    def open_and_quit():
        screen = Screen(box)
        screen.read(until="agent-")
        paints.append((time.perf_counter() - screen.began) * 1000)
        screen.read(seconds=1)
        quits.append(screen.close())

    (baseline,) = side_by_side(importing, rounds=6, between=open_and_quit)
    imported, paint = ("`import textual.app`", baseline), statistics.median(paints)
    yield Figure("the dashboard's first paint", paint, baseline=imported, at_most=_bound(size, 3))
    yield Figure("quitting it", statistics.median(quits), at_most=100)


def keys(screen, size):
    answers, reach = [], min(size, 40)
    screen.read(seconds=3)
    screen.press("g")
    screen.read(seconds=1)
    for key in (("j" * reach + "k" * reach) * 40)[:80]:
        screen.press(key)
        answers.append(screen.read(until="▌"))
        screen.read(seconds=0.25)
    return Figure("a key's answer, p95", percentile(answers, 95), at_most=_bound(size, 50))


def idle(screen, size):
    """By now the times in state have stopped counting seconds."""
    pid = screen.process.pid
    share = fleets.idle_share(pid, lambda seconds: screen.read(seconds=seconds))
    yield Figure("the idle dashboard", share, "% of a core", at_most=_bound(size, 3))
    yield Figure("its memory", fleets.megabytes(pid), "MB", at_most=_bound(size, 150))
