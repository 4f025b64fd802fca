"""What one event costs the agent: the registered command, on a 1 KB payload."""

import json

from benchmarks.measuring import Figure, command, side_by_side
from tests.support.installed import install_script, pose_as_watcher, stop_watcher
from veery.agents.claude.installer import INSTALLER
from veery.store import spool

PAYLOAD = json.dumps({"hook_event_name": "PreToolUse", "tool_input": ""}).ljust(1024).encode()
ROUNDS = 400


def run(box):
    install_script(box, box.bin / "veery")
    hook = command(box, "/bin/sh", "-c", INSTALLER.command, input=PAYLOAD)
    baseline = command(box, "/bin/sh", "-c", "printf x > file", input=PAYLOAD)

    def figure(what, between=None):
        cost, least = side_by_side(hook, baseline, rounds=ROUNDS, between=between)
        return Figure(what, cost, baseline=("`sh -c 'printf x > file'`", least), at_most=2)

    def take_event():
        (entry,) = spool.entries()
        spool.remove(entry)

    pose_as_watcher(box)
    yield figure("while the watcher runs", take_event)

    stop_watcher(box)
    for _ in range(2100):
        hook()
    yield figure("with the watcher stopped and the spool at its cap")
