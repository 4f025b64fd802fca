"""From a change to its tmux mark, and what the watcher costs while nothing changes."""

import json
import os
import random
import signal
import subprocess
import time
from functools import partial

import psutil

from benchmarks import fleets
from benchmarks.measuring import Figure, percentile
from tests.support.sandbox import until
from tests.support.standin import StandIn
from veery.agents.claude.installer import INSTALLER

ROUNDS = 40
IDLE_TARGETS_UP_TO = 50


class Marks:
    """Reads marks through one lasting connection, so that asking starts no program."""

    def __init__(self, box):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._client = box.start("tmux", "-C", "attach", "-f", "no-output", "-t", "=s0:", **pipes)

    def of(self, pane):
        self._client.stdin.write(f"display -p -t {pane} 'mark #{{@veery_state}}'\n")
        self._client.stdin.flush()
        return next(line for line in self._client.stdout if line.startswith("mark "))[5:-1]

    def delay(self, pane, state, change, *, at_once=False):
        if not at_once:  # so that changes meet the watcher in every phase
            time.sleep(random.uniform(0.1, 0.7))
        began = time.perf_counter()
        change()
        while self.of(pane) != state:
            assert time.perf_counter() - began < 30, f"{pane} was never marked {state}"
            time.sleep(0.01)  # asking keeps tmux busy too
        return (time.perf_counter() - began) * 1000

    def close(self):
        self._client.kill()


def first_marks(box, size):
    began = time.perf_counter()
    marked = ("list-windows", "-a", "-f", "#{@veery_state}", "-F", "x")
    while box.tmux(*marked).count("x") < size:
        assert time.perf_counter() - began < 300, "some windows were never marked"
        time.sleep(0.05 + size / 1000)
    return Figure("a new watcher has marked every window", time.perf_counter() - began, "s")


def idle(watcher, size):
    judged = size <= IDLE_TARGETS_UP_TO
    share, memory = fleets.idle_share(watcher), fleets.megabytes(watcher)
    yield Figure("the idle watcher, with what it runs", share, "% of a core", None, judged or None)
    yield Figure("its memory", memory, "MB", at_most=50 if judged else None)


def delays(box):
    """These changes are those of further agents, which are gone afterwards."""
    random.seed(0)
    marks, samples = Marks(box), {"a hook": [], "a presence change": [], "an exit": []}
    box.tmux("set", "-g", "remain-on-exit", "on")
    doomed = [StandIn(box, session="s0").working() for _ in range(ROUNDS)]
    hooked, present = StandIn(box, session="s0").working(), StandIn(box, session="s0").working()
    # tmux would wake a pane's own process at once, so this agent is a child of one.
    inner = StandIn(box, pane=box.pane("sh", "-c", "sleep 3600; :", session="s0"))
    inner.pid = until(psutil.Process(inner.pid).children)[0].pid
    further = [*doomed, hooked, present, inner.working()]
    until(lambda: all(marks.of(agent.pane) == "running" for agent in further), "marks", 120)
    time.sleep(3)

    def fire(name, status):
        """As the real program does: its presence changes too, a moment later."""
        payload = json.dumps({"hook_event_name": name, "session_id": hooked.session_id})
        box.run("sh", "-c", INSTALLER.command, input=payload, env={"CLAUDE_PID": str(hooked.pid)})
        hooked.presence(status)

    for _ in range(ROUNDS // 2):
        for name, status, state in (
            ("Stop", "idle", "idle"),
            ("UserPromptSubmit", "busy", "running"),
        ):
            samples["a hook"].append(marks.delay(hooked.pane, state, partial(fire, name, status)))
        for status, state in (("waiting", "waiting_for_input"), ("busy", "running")):
            delay = marks.delay(present.pane, state, partial(present.presence, status))
            samples["a presence change"].append(delay)
    samples["an exit"] = [marks.delay(agent.pane, "stopped", agent.kill) for agent in doomed]
    for what, times in samples.items():
        yield Figure(f"from {what} to the mark, p95", percentile(times, 95), at_most=250)

    # Each of these but the first comes just after the poll that saw the one before.
    paused = [
        marks.delay(inner.pane, state, partial(os.kill, inner.pid, number), at_once=True)
        for number, state in ((signal.SIGSTOP, "unknown"), (signal.SIGCONT, "running")) * 2
    ]
    yield Figure("from Ctrl-Z, which only a poll sees, at worst", max(paused), at_most=5000)
    marks.close()
    for agent in further:
        box.tmux("kill-pane", "-t", agent.pane)
        agent.presence_file.unlink()
