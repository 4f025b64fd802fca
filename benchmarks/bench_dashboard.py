"""The dashboard with 200 agents, on a terminal of 200 by 50."""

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
from tests.support.installed import stop_watcher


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

    def quit(self):
        began = time.perf_counter()
        self.press("q")
        with contextlib.suppress(OSError):
            while os.read(self._master, 1 << 20):
                pass
        assert self.process.wait() == 0
        os.close(self._master)
        return (time.perf_counter() - began) * 1000


def run(box):
    fleets.grow(box, [], 200)
    stop_watcher(box)
    importing = command(box, sys.executable, "-c", "import textual.app")
    paints, quits = [], []

    def open_and_quit():
        screen = Screen(box)
        screen.read(until="agent-3")
        paints.append((time.perf_counter() - screen.began) * 1000)
        screen.read(seconds=1)
        quits.append(screen.quit())

    (baseline,) = side_by_side(importing, rounds=10, between=open_and_quit)
    imported = ("`import textual.app`", baseline)
    yield Figure(
        "first paint of the agents", statistics.median(paints), baseline=imported, at_most=3
    )
    yield Figure("quitting", statistics.median(quits), at_most=100)

    screen, answers = Screen(box), []
    screen.read(seconds=3)
    for key in "j" * 40 + "k" * 40:
        screen.press(key)
        answers.append(screen.read(until="▌"))
        screen.read(seconds=0.25)
    yield Figure("a key's answer, 95th percentile", percentile(answers, 95), at_most=50)
    screen.read(seconds=60)  # until the times in state have stopped counting seconds
    before = fleets.cpu_seconds(screen.process.pid)
    screen.read(seconds=30)
    share = (fleets.cpu_seconds(screen.process.pid) - before) / 30 * 100
    yield Figure("while nothing changes", share, "% of a core", at_most=3)
    yield Figure("memory", fleets.megabytes(screen.process.pid), "MB", at_most=150)
