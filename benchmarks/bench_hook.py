"""What one event costs the agent: the registered command, on a 1 KB payload."""

import json

from benchmarks.measuring import Figure, command, side_by_side
from tests.support.installed import install_script, pose_as_watcher, stop_watcher
from veery.agents.claude.installer import INSTALLER
from veery.store import spool


def figure(box, what, agent=None, *, rounds=400, between=None):
    """With an `agent`, the events are its own."""
    event = {"hook_event_name": "CwdChanged", "session_id": agent and agent.session_id}
    given = {"input": json.dumps(event).ljust(1024).encode()}
    given["env"] = {"CLAUDE_PID": str(agent.pid)} if agent else {}
    hook = command(box, "/bin/sh", "-c", INSTALLER.command, **given)
    baseline = command(box, "/bin/sh", "-c", 'printf x > "$TMPDIR/file"', **given)
    cost, least = side_by_side(hook, baseline, rounds=rounds, between=between)
    return Figure(what, cost, baseline=("`sh -c 'printf x > file'`", least), at_most=2)


def run(box):
    def take_event():
        (entry,) = spool.entries()
        spool.remove(entry)

    install_script(box, box.bin / "veery")
    pose_as_watcher(box)
    yield figure(box, "while the watcher runs", between=take_event)

    stop_watcher(box)
    figure(box, "", rounds=2100)
    yield figure(box, "with the watcher stopped and the spool at its cap")
