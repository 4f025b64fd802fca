"""The release's live processes go on when its files are replaced under them.

Such a process may yet import a module, and then gets the new file among its old modules.
"""

import contextlib
import json
import subprocess

import psutil
import pytest

from tests.release import scenery
from tests.release.scenery import ECHO, SLEEP, gated, prints
from tests.support.sandbox import until
from tests.support.standin import NO_SUCH_PID, StandIn, spool


@pytest.fixture(autouse=True)
def shop(box, installed):
    scenery.without_watcher(box)
    yield box.repository()
    scenery.assert_no_trouble(box)


def worker(call, name):
    return json.loads(call("status", name, "--json").stdout)["worker"]


def written_at(file):
    with contextlib.suppress(FileNotFoundError):
        return file.stat().st_mtime_ns


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def let_it_settle(box):
    """Until the one process that looks at the fleet has had a whole look: each folds events."""
    for _ in range(2):
        event = spool(box, {"hook_event_name": "Notification"}, NO_SUCH_PID)
        until(lambda event=event: not event.exists(), "an event be folded")


def hold_a_prompt(box, installed, prompt, script, *options):
    """Upgrades while a worker is not yet ready for its prompt."""
    gate = box.home / "gate"
    box.veery("spawn", "held", "--tmux", "--prompt", prompt, *options, "--", *gated(gate, script))
    let_it_settle(box)
    installed.upgrade()
    gate.touch()


def test_workers(box, call, installed):
    gate = box.home / "gate"
    box.veery("spawn", "ends", "--", *gated(gate, "echo last words; exit 3"))
    box.veery("spawn", "ends-in-tmux", "--tmux", "--", *gated(gate, "echo last words; exit 5"))
    box.veery("spawn", "killed", "--", *SLEEP)
    launcher = psutil.Process(box.json("status", "killed")["pid"]).parent()
    installed.upgrade()
    gate.touch()

    for name, code in (("ends", 3), ("ends-in-tmux", 5)):
        call("wait", name, "--timeout", 30, code=1)
        assert worker(call, name)["exit_code"] == code
        prints(call, name, "last words")
    call("kill", "killed")
    assert worker(call, "killed")["killed"]
    until(lambda: has_ended(launcher), "its launcher end")
    call("respawn", "ends-in-tmux")
    until(lambda: call("logs", "ends-in-tmux").stdout.count("last words") == 2, "it run again")


def test_the_held_prompt_of_a_plain_program(box, call, installed):
    hold_a_prompt(box, installed, "early", ECHO[-1])
    prints(call, "held", "got early")
    call("send", "held", "later")
    prints(call, "held", "got later")


def test_the_held_prompt_of_an_agent(box, call, installed, claude):
    hold_a_prompt(box, installed, scenery.ANSWERED, 'exec claude "$@"', "--agent", "claude")
    call("wait", "held", "--timeout", 30)
    assert "rounded once" in call("reply", "held").stdout
    assert worker(call, "held")["prompt"] == "delivered"


def test_the_watcher_the_hook_and_the_status_line(box, call, installed, claude):
    box.veery("setup", "--yes", "--statusline")
    agent = StandIn(box, session="work").working()
    box.veery("watcher", "start")
    pid_file = box.state / "watcher.pid"
    started = pid_file.stat().st_mtime_ns

    def marked(state):
        shown = ("display", "-p", "-t", agent.pane, "#{@veery_state}")
        until(lambda: box.tmux(*shown) == state, f"the mark {state}")

    marked("running")
    installed.upgrade()
    scenery.fire(box, agent, "PreToolUse", tool_name="Skill", tool_input={"skill": "build"})
    until(lambda: written_at(pid_file) not in (None, started), "a new watcher")
    agent.asking()
    scenery.fire(box, agent, "PermissionRequest", tool_name="Bash")
    marked("waiting_for_input")
    command = json.loads((box.home / ".claude/settings.json").read_text())["statusLine"]["command"]
    given = json.dumps({"cwd": str(box.cwd), "session_id": agent.session_id})
    until(lambda: "build" in box.run("sh", "-c", command, input=given).stdout, "the step")

    box.veery("watcher", "stop")
    marked("")
    (box.state / "watcher.stopped").unlink()
    scenery.fire(box, agent, "Notification")
    marked("waiting_for_input")


def test_wait(box, installed):
    agent = StandIn(box, "tax").working()
    waiting = box.start(box.bin / "veery", "wait", "tax", "--json", stdout=subprocess.PIPE)
    let_it_settle(box)
    installed.upgrade()
    agent.asking()
    assert waiting.wait(30) == 4
    assert json.load(waiting.stdout)["agents"][0]["outcome"] == "needs_input"
