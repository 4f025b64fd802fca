import re
from pathlib import Path

import pytest

from tests.support.installed import claude_version
from tests.support.standin import StandIn
from veery import api
from veery.cli.parser import command_names

FRONT_ENDS = {"completion", "dashboard", "demo", "mcp", "statusline", "web"}
OTHER_NAMES = {"ls": "agents", "log": "log_phase", "next": "next_agent", "project": "projects"}


def test_every_public_name_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/scripting.md").read_text()
    assert set(api.__all__) <= set(re.findall(r"`(\w+)[`(]", manual))


def test_every_command_has_its_function():
    wanted = {OTHER_NAMES.get(name, name) for name in command_names() if name not in FRONT_ENDS}
    assert wanted <= set(api.__all__)


def test_from_spawn_to_merge(box, crew):
    shop = box.repository()
    command = ["sh", "-c", "echo 1 >>tax.py; echo wrote"]
    api.spawn("w", command, cwd=shop, worktree=True)
    assert api.wait("w") == "done" and list(api.logs("w")) == ["wrote"]
    api.rename("w", "tax")
    assert api.respawn("tax") == {"respawned": True, "resumed": False}
    assert api.wait("tax") == "done"
    assert api.diff("tax")["files"] == [{"path": "tax.py", "added": 2, "removed": 0}]
    with pytest.raises(api.UsageError):
        api.merge("tax", mode="octopus")
    assert api.merge("tax", commit="Tax", mode="squash", clean=True)["cleaned"]
    assert (shop / "tax.py").read_text() == "1\n1\n" and api.agents() == []


def test_reading_one_agent(box, crew):
    api.agents()
    StandIn(box, "tax", session="work").done("It is in.")
    assert api.peek("tax") == {"prompt": "Add sales tax", "reply": "It is in.", "dialog": None}
    assert api.why("tax")["evidence"][1]["state"] == "idle"
    assert api.timeline("tax")["spans"][-1]["phase"] == "done"
    assert api.summary()["done"] == 1 and api.next_agent()["name"] == "tax"
    api.seen()
    assert api.summary()["done"] == 0 and api.attach("tax")[0] == "tmux"
    assert (api.mute("tax"), api.mute("tax", off=True)) == (True, False)
    api.report("running", id="deploy")
    assert api.status("deploy")["state"] == "running"
    api.report(None, id="deploy")
    assert [agent["name"] for agent in api.agents()] == ["tax"]


def test_a_worktree_and_its_team(box, crew, monkeypatch):
    monkeypatch.chdir(shop := box.repository())
    box.git("init", "-q", "--bare", box.home / "remote.git")
    box.git("remote", "add", "origin", box.home / "remote.git")
    api.set_step("build", "start")
    api.log_phase("build", "red", "start")
    api.set_progress(1, 3, "Tax")
    assert [api.workflow()[key] for key in ("tddPhase", "currentTask")] == ["red", "Tax"]
    api.clear_workflow()
    assert api.workflow()["activeStep"] is None and api.workflow_log()[-1]["kind"] == "clear"
    api.broadcast("Tax")
    assert api.activity()["worktrees"][0]["broadcast"] == "Tax" and api.overlaps() == []
    assert api.join_team("dana")["name"] == "dana" and api.team(sync=True)["synced_at"]
    assert api.leave_team() and not api.team()["joined"]
    assert api.add_project(shop) == api.projects()[0]["path"] == api.remove_project(shop)


def test_setting_up(box, crew):
    claude_version(box, "2.1.358")
    assert not api.setup("statusline", dry_run=True)["applied"]
    assert api.setup("statusline")["applied"] and api.diagnose()["ok"]
    assert api.config("debug")[0]["value"] is False
    assert api.watcher(running=True)["pid"] and api.watcher(running=False)["stopped"]
    assert api.setup(remove=True)["applied"] and not (box.home / ".claude/settings.json").exists()
