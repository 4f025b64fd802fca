"""A command on one agent, alone and among 1,000.

Two sandboxes take turns. In each, the agent is the demo's simulated one, since it takes keys.
"""

import os
import time

import psutil

from benchmarks import fleets
from benchmarks.measuring import Figure, command, side_by_side, trimmed_mean
from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox
from veery.demo.sandbox import install_simulator

BASELINE, AT_MOST = "with one agent", 1.5
_WAITING_S = 20


def run(box):
    size = int(os.environ.get("VEERY_TEST_SIZES", "1000").split(",")[-1])
    with Sandbox() as alone:
        boxes = (box, alone)
        for each in boxes:
            each.repository()
            stop_watcher(each)
        fleets.grow(box, [], size - 1)
        for each in boxes:
            install_simulator(str(each.bin))
            each.veery("setup", "--yes", "--agent", "claude")
            each.veery("spawn", "w", "--ready-wait", timeout=300)
        yield f"among {size} agents"
        times = {(step, each): [] for step in ("send", "answer") for each in boxes}
        for _ in range(20):
            for each in boxes:
                times["send", each].append(_timed(each, "send", "w", "Go on"))
                each.veery("wait", "w", code=4)
                time.sleep(0.5)  # or `answer` would spend its time on leaving a new dialog alone
                times["answer", each].append(_timed(each, "answer", "w", "allow"))
                each.veery("wait", "w")
        for step in ("send", "answer"):
            yield _figure(f"`{step}`", *(trimmed_mean(times[step, each]) for each in boxes))
        for step in ("status", "reply"):
            contenders = (command(each, "veery", step, "w") for each in boxes)
            yield _figure(f"`{step}`", *side_by_side(*contenders))
        yield _figure(f"CPU of a `wait` that waits for {_WAITING_S} s", *_waiting(boxes))


def _figure(what, among_many, alone):
    return Figure(what, among_many, baseline=(BASELINE, alone), at_most=AT_MOST)


def _timed(box, *words):
    started = time.perf_counter()
    box.veery(*words)
    return (time.perf_counter() - started) * 1000


def _waiting(boxes):
    """In ms, from its start, with the programs that it runs and the tmux server's work for them."""
    servers = [int(each.tmux("display", "-p", "#{pid}")) for each in boxes]
    before = list(map(fleets.cpu_seconds, servers))
    waits = [each.start("veery", "wait", "w", "--for", "running").pid for each in boxes]
    time.sleep(_WAITING_S)
    assert all(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE for pid in waits)
    spent = zip(waits, servers, before, strict=True)
    return [
        (fleets.cpu_seconds(pid) + fleets.cpu_seconds(tmux) - was) * 1000
        for pid, tmux, was in spent
    ]
