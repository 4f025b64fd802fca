"""From a change to its tmux mark, and what the watcher costs while nothing changes."""

import json
import os
import random
import signal
import subprocess
import time

import psutil

from benchmarks import fleets
from benchmarks.measuring import Figure, percentile
from tests.support.sandbox import until
from tests.support.standin import StandIn
from tests.support.viewer import Viewer
from veery.agents.claude.installer import INSTALLER
from veery.watcher import control

ROUNDS = 40


class Marks:
    """Reads marks through one lasting connection, so that asking starts no program."""

    def __init__(self, box):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._client = box.start("tmux", "-C", "attach", "-f", "no-output", "-t", "=s0:", **pipes)

    def of(self, pane):
        self._client.stdin.write(f"display -p -t {pane} 'mark #{{@veery_state}}'\n")
        self._client.stdin.flush()
        return next(line for line in self._client.stdout if line.startswith("mark "))[5:-1]

    def delay(self, pane, state, change):
        time.sleep(random.uniform(0.1, 0.7))  # so that changes meet the watcher in every phase
        began = time.perf_counter()
        change()
        while self.of(pane) != state:
            assert time.perf_counter() - began < 30, f"{pane} was never marked {state}"
            time.sleep(0.003)
        return (time.perf_counter() - began) * 1000

    def close(self):
        self._client.kill()


def run(box):
    random.seed(0)
    agents = fleets.grow(box, [], 50)
    box.configure("notify.channels = []")
    box.veery("setup", "--yes", "--agent", "claude")
    watcher = until(control.running).pid
    Viewer(box, "s0")
    box.veery("seen", "--all")
    time.sleep(3)
    yield Figure(
        "50 quiet agents, with its tmux calls", fleets.idle_share(watcher), "% of a core", at_most=1
    )
    yield Figure("50 quiet agents, memory", fleets.megabytes(watcher), "MB", at_most=50)
    marks = Marks(box)

    def fire(agent, name):
        payload = json.dumps({"hook_event_name": name, "session_id": agent.session_id})
        box.run("sh", "-c", INSTALLER.command, input=payload, env={"CLAUDE_PID": str(agent.pid)})

    hooked, present, delays = StandIn(box, session="s0"), agents[1], {}
    for _ in range(ROUNDS // 2):
        for name, state in (("UserPromptSubmit", "running"), ("Stop", "idle")):
            delay = marks.delay(hooked.pane, state, lambda n=name: fire(hooked, n))
            delays.setdefault("a hook", []).append(delay)
        for status, state in (("waiting", "waiting_for_input"), ("busy", "running")):
            delay = marks.delay(present.pane, state, lambda s=status: present.presence(s))
            delays.setdefault("a presence change", []).append(delay)
    box.tmux("set", "-g", "remain-on-exit", "on")
    for _ in range(ROUNDS):
        doomed = StandIn(box, session="s0")
        marks.delay(doomed.pane, "running", doomed.working)
        delays.setdefault("an exit", []).append(marks.delay(doomed.pane, "stopped", doomed.kill))
        box.tmux("kill-pane", "-t", doomed.pane)
        doomed.presence_file.unlink()
    for what, samples in delays.items():
        yield Figure(
            f"from {what} to the mark, 95th percentile", percentile(samples, 95), at_most=250
        )

    # tmux would wake a pane's own process at once, so this agent is a child of one.
    inner, paused = StandIn(box, pane=box.pane("sh", "-c", "sleep 3600; :", session="s0")), []
    inner.pid = until(psutil.Process(inner.pid).children)[0].pid
    marks.delay(inner.pane, "running", inner.working)
    for _ in range(4):
        for number, state in ((signal.SIGSTOP, "unknown"), (signal.SIGCONT, "running")):
            paused.append(marks.delay(inner.pane, state, lambda n=number: os.kill(inner.pid, n)))
    yield Figure("from Ctrl-Z, which only a poll sees, longest of 8", max(paused), at_most=5000)

    marks.close()
