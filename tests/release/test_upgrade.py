"""The release's live processes go on when its files are replaced under them.

Such a process may yet import a module, and then gets the new file among its old modules.
"""

import json
import subprocess

import psutil
import pytest

from tests.release import scenery
from tests.release.scenery import ECHO, SLEEP, gated, prints
from tests.support.sandbox import until
from tests.support.sharing import use_mcp
from tests.support.standin import NO_SUCH_PID, StandIn, spool


@pytest.fixture(autouse=True)
def shop(box, installed):
    scenery.without_watcher(box)
    yield box.repository()
    scenery.assert_no_trouble(box)


def worker(call, name):
    return json.loads(call("status", name, "--json").stdout)["worker"]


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
    old = psutil.Process(box.json("watcher", "start")["pid"])

    def marked(state):
        shown = ("display", "-p", "-t", agent.pane, "#{@veery_state}")
        until(lambda: box.tmux(*shown) == state, f"the mark {state}")

    marked("running")
    installed.upgrade()
    scenery.fire(box, agent, "PreToolUse", tool_name="Skill", tool_input={"skill": "build"})
    until(lambda: has_ended(old), "the release's watcher end")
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


def test_an_mcp_server_that_has_had_no_call_yet(box, installed, claude):
    async def visit(tools):
        await tools.client.list_tools()
        installed.upgrade()
        box.configure("stale_after_minutes = 20\n")
        scenery.at_work(StandIn(box, "busy"))
        scenery.put(box.cwd / ".claude/loop-state.json", json.dumps(scenery.LOOP))
        assert (await tools("list_agents"))["agents"][0]["name"] == "busy"
        await tools("broadcast", message="Prices")
        (own,) = (await tools("get_activity"))["worktrees"]
        assert (own["skill"], own["broadcast"]) == ("build", "Prices")
        for tool in ("get_team_status", "list_worktrees", "get_ralph_status", "get_overlaps"):
            assert "warnings" not in await tools(tool)
        await tools("spawn", name="cents", prompt=scenery.ANSWERED)
        assert (await tools("wait", name="cents"))["outcome"] == "done"
        assert "rounded once" in (await tools("reply", name="cents"))["reply"]
        assert (await tools("kill", name="cents"))["outcome"] == "killed"

    use_mcp(box, visit, "--allow-control")


def test_wait(box, installed):
    agent = StandIn(box, "tax").working()
    waiting = box.start(box.bin / "veery", "wait", "tax", "--json", stdout=subprocess.PIPE)
    let_it_settle(box)
    installed.upgrade()
    agent.asking()
    assert waiting.wait(30) == 4
    assert json.load(waiting.stdout)["agents"][0]["outcome"] == "needs_input"


def test_watch(box, installed):
    agent = StandIn(box).done()
    command = box.bin / "veery", "watch", "--json", "--heartbeat", "0.2"
    lines = box.start(*command, stdout=subprocess.PIPE).stdout
    assert json.loads(lines.readline())["type"] == "fleet"
    installed.upgrade()
    scenery.at_work(agent)

    def shows_the_work():
        line = lines.readline()
        assert line, "it has ended"
        shown = json.loads(line).get("agent", {})
        return shown.get("workflow") and shown.get("activity")

    until(shows_the_work, "the workflow and the activity")
