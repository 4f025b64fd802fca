import json
import os
import sys
import time

import pytest

from tests.support.installed import claude_version
from tests.support.sharing import worktree
from tests.support.standin import StandIn, stamp


def picks(agent, skill, args=""):
    agent.hook("PreToolUse", tool_name="Skill", tool_input={"skill": skill, "args": args})


def edits(agent, path):
    agent.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": str(path)})


@pytest.fixture
def entry(ask):
    return lambda name="shop": next(e for e in ask("activity")["worktrees"] if e["id"] == name)


def test_hooks_keep_it_and_leave_no_file(box, shop, ask, entry):
    tax = worktree(box, "tax")
    agent = StandIn(box, cwd=tax).working()
    picks(agent, "review", "cart")
    for path in (tax / "src/a b.py", shop / "cart.py", box.home / "elsewhere.py"):
        edits(agent, path)
    found = ask("ls")["agents"][0]["activity"]
    assert (found["skill"], found["skill_args"], found["stale"]) == ("review", "cart", False)
    assert (found["modified_files"], entry()["modified_files"]) == (["src/a b.py"], ["cart.py"])
    agent.hook("UserPromptExpansion", command_name="build", command_args="tax")
    agent.hook("UserPromptExpansion", command_name="veery:status")
    assert (entry("tax")["skill"], entry("tax")["agent_status"]) == ("build", "running")
    assert not (tax / ".claude").exists()
    box.run("sh", "-c", "git worktree remove ../tax && git worktree add -q ../tax tax")
    assert entry("tax")["skill"] is None


def test_the_mirror_is_throttled_and_the_newest_lands(box, shop, call, entry):
    agent, mirror = StandIn(box), shop / ".claude/activity.json"
    call("broadcast", "Adding", "OAuth")
    picks(agent, "first")
    picks(agent, "second")
    os.utime(mirror, (time.time() + 0.9,) * 2)
    assert (entry()["skill"], entry()["broadcast"]) == ("second", "Adding OAuth")
    assert json.loads(mirror.read_text())["skill"] is None
    os.utime(mirror, (time.time() - 11,) * 2)
    call("activity")
    written = json.loads(mirror.read_text())
    assert (written["skill"], written["broadcast"]) == ("second", "Adding OAuth")
    assert box.git("status", "--porcelain") == ""
    call("broadcast", "--clear")
    assert (entry()["skill"], entry()["broadcast"]) == ("second", None)
    assert "give a message" in call("broadcast", " ", code=2).stderr


def test_another_tools_file_is_read_and_a_tracked_one_left_alone(box, shop, call, entry):
    mirror = shop / ".claude/activity.json"
    mirror.parent.mkdir()
    theirs = {"broadcast": "old\x1b[2J", "updated_at": stamp(time.time() - 400), "skill": 7}
    mirror.write_text("\ufeff" + json.dumps(theirs))
    assert (entry()["broadcast"], entry()["stale"], entry()["skill"]) == ("old", True, None)
    assert "6m ago (stale)" in call("activity").stdout
    picks(StandIn(box), "review")
    assert (entry()["broadcast"], entry()["skill"], entry()["stale"]) == ("old", "review", False)
    box.run("sh", "-c", "git add . && git commit -qm tracked")
    assert "git status" in call("broadcast", "new").stderr
    assert (entry()["broadcast"], box.git("status", "--porcelain")) == ("new", "")
    mirror.write_text(json.dumps({"broadcast": "newer", "modified_files": [f"{shop}/a", "/etc/b"]}))
    assert (entry()["broadcast"], entry()["modified_files"]) == ("newer", ["a"])
    mirror.write_text("{")
    assert "is left out" in call("activity").stderr


def test_loops_from_both_files(box, shop, call, ask, entry):
    (shop / ".claude").mkdir()
    plugin, state = shop / ".claude/ralph-loop.local.md", shop / ".claude/loop-state.json"
    text = '\ufeff---\nactive: True\niteration:  3\nmax_iterations: "9"\n---\n\nDo: it\n---\nall'
    plugin.write_bytes(text.replace("\n", "\r\n").encode())
    assert "ralph 3/9 running: Do: it --- all" in call("activity").stdout
    os.utime(plugin, (1, 1))
    agent = StandIn(box).working()
    fields = {"current_iteration": 0, "status": "waiting:human", "terminal_pid": agent.pid}
    state.write_text(json.dumps(fields))
    loop = ask("ls")["agents"][0]["ralph"]
    assert (loop["iteration"], loop["status"], loop["alive"]) == (0, "waiting:human", True)
    state.write_text("[]")
    assert entry()["ralph"]["iteration"] == 3


def test_worktrees_of_a_bare_repository(box, shop, ask):
    box.git("clone", "-q", "--bare", shop, box.home / "bare/.git")
    box.cwd = box.home / "bare"
    box.git("worktree", "add", "-q", "main")
    assert [entry["id"] for entry in ask("activity")["worktrees"]] == ["main"]


def test_setup_installs_and_removes_all_of_it(box, shop, call):
    claude_version(box, "2.1.358")
    state, exclude = box.home / ".claude.json", shop / ".git/info/exclude"
    state.write_text('{\n  "mcpServers": {\n    "other": {"command": "x"}\n  }\n}')
    before = state.read_text(), exclude.read_text()
    call("setup", "--yes", "--mcp", "--allow-control", "--overlaps")
    call("setup", "--yes", "--mcp", "--project")
    assert "nothing to change" in call("setup", "--mcp", "--overlaps").stdout
    assert json.loads(state.read_text())["mcpServers"]["veery"]["args"] == [
        "mcp",
        "--allow-control",
    ]
    assert json.loads((shop / ".mcp.json").read_text())["mcpServers"]["veery"]["command"] == "veery"
    assert sorted(os.listdir(box.home / ".claude/commands/veery")) == ["broadcast.md", "status.md"]
    assert "MCP server is registered" in call("diagnose", code=None).stdout
    picks(StandIn(box), "review")
    call("activity")
    assert json.loads((shop / ".claude/activity.json").read_text())["skill"] == "review"
    call("setup", "--yes", "--remove", "--project")
    call("setup", "--yes", "--remove")
    assert (state.read_text(), exclude.read_text()) == before
    assert sorted(os.listdir(shop)) == [".git", "cart.py"]
    assert not (box.home / ".claude").exists()


def test_a_broken_file_is_named_outside_git_too(box, call):
    (file := box.home / "notes/.claude/activity.json").parent.mkdir(parents=True)
    file.write_text('{"skill": "build",}')
    assert f"{file} is left out: not JSON" in call("activity", cwd=box.home / "notes").stderr


def test_broadcast_loads_nothing_heavy(box, shop):
    command = (sys.executable, "-X", "importtime", box.bin / "veery", "broadcast", "Renaming cart")
    loaded = box.run(*command, env={"VEERY_PROCESS_BACKEND": "native"}).stderr.split()
    assert "json" in loaded
    assert not {"dataclasses", "pathlib", "psutil", "rich", "wcwidth"} & set(loaded)
