"""A command on one agent reads that agent alone, and still finds the right one."""

import json
import sys
import time
from unittest import mock

import pytest

from tests.support.installed import stop_watcher
from tests.support.sandbox import until
from tests.support.standin import StandIn, tool_use
from veery.fleet.scan import scan_fleet
from veery.model.errors import NoSuchTarget
from veery.model.wire import agent_json
from veery.operations import targets
from veery.operations.status import agent_status
from veery.operations.targets import find_agent, refresh_agent
from veery.overview.fleet import current_fleet
from veery.system import files


@pytest.fixture
def whole_scans(box, monkeypatch):
    stop_watcher(box)
    box.repository()
    monkeypatch.setattr(targets, "scan_fleet", scans := mock.Mock(wraps=scan_fleet))
    return scans


@pytest.fixture
def settle(whole_scans):
    def settle(target):
        """Until the index is newer than every file, so that `target` is found without a scan."""

        def needs_no_scan():
            whole_scans.reset_mock()
            return find_agent(target) and not whole_scans.called

        until(needs_no_scan, "the index be used")

    return settle


def test_one_agent_is_found_and_followed_without_the_others(box, settle, whole_scans):
    tax = StandIn(box, "tax", session="work").working()
    other = StandIn(box, "docs", session="work").done()
    settle("tax")
    for target in ("shop/tax", find_agent("tax").id, tax.session_id):
        assert find_agent(target).pid == tax.pid
    agent = find_agent("tax")
    other.hook("UserPromptSubmit", prompt="More")
    files.write_atomic(str(other.presence_file), other.presence_file.read_bytes())
    assert find_agent("tax").pid == tax.pid
    tax.asking().hook("PermissionRequest", tool_name="Bash")
    fresh = refresh_agent(agent)
    assert not whole_scans.called
    assert agent_json(fresh) == agent_json(next(a for a in scan_fleet().agents if a.id == agent.id))
    assert (fresh.reason, fresh.tmux.pane) == ("permission", tax.pane)
    assert any(claim.source == "hooks" for claim in find_agent("docs").claims)


def test_a_plain_worker_too(box, crew, settle, whole_scans):
    crew.spawn("w", "--tmux")
    settle("w")
    assert refresh_agent(find_agent("w")).worker.mode == "tmux" and not whole_scans.called


def rename_in_place(agent, name):
    """As Claude Code does, so that the folder's time stays."""
    fields = json.loads(agent.presence_file.read_text())
    agent.presence_file.write_text(json.dumps(fields | {"name": name}))


@pytest.mark.parametrize("how", ["started", "renamed", "starting", "worker", "reported"])
def test_a_namesake_since_the_last_scan_is_noticed(box, call, crew, settle, how):
    StandIn(box, "tax").done()
    other = StandIn(box, "docs").done()
    settle("tax")
    if how == "started":
        StandIn(box, "tax").working()
    elif how == "renamed":
        rename_in_place(other, "tax")
    elif how == "starting":
        (box.bin / "claude").symlink_to(sys.executable)
        (script := box.root / "start").write_text(
            "import time; print('runs', flush=True); time.sleep(600)"
        )
        pane = box.pane(box.bin / "claude", script, "--name", "tax")
        until(lambda: "runs" in box.screen(pane), "it start")
    elif how == "worker":
        crew.spawn("tax")
    else:
        call("report", "running", "--id", "tax")
    with pytest.raises(NoSuchTarget, match="could mean"):
        find_agent("tax")


def test_an_agent_that_was_renamed_no_longer_answers_to_its_old_name(box, settle):
    tax = StandIn(box, "tax").done()
    settle("tax")
    rename_in_place(tax, "vat")
    with pytest.raises(NoSuchTarget):
        find_agent("tax")
    assert find_agent("vat").pid == tax.pid


def test_a_pane_that_has_moved_and_an_exit(box, settle):
    tax = StandIn(box, "tax", session="work").working()
    other = box.pane("sleep", "600", session="other")
    settle("tax")
    agent = find_agent("tax")
    box.tmux("join-pane", "-d", "-s", tax.pane, "-t", other)
    assert refresh_agent(agent, ask_tmux=False).tmux == agent.tmux
    assert refresh_agent(agent).tmux.session == "other"
    agent = find_agent("tax")
    tax.kill()
    assert refresh_agent(agent).state == "stopped"


def test_the_workflow_has_the_subagents_that_a_neighbour_has_started_since(box, settle):
    StandIn(box, "tax").done()
    other = StandIn(box, "docs").working()
    settle("tax")
    other.write(tool_use("c", "Agent", subagent_type="Explore", description="Find"))
    other.hook("SubagentStart", agent_id="a1", agent_type="Explore")
    shown = agent_status("tax").workflow
    assert [agent["type"] for agent in shown.json["activeAgents"]] == ["Explore"]
    assert shown == next(a.workflow for a in current_fleet().agents if a.name == "tax")


@pytest.mark.parametrize("spoil", ["{", '{"at": 1, "rows": [[7]]}', "future"])
def test_an_index_that_cannot_be_trusted_is_not_used(box, settle, whole_scans, spoil):
    tax = StandIn(box, "tax").done()
    settle("tax")
    (file,) = (box.state / "cache").glob("index.*")
    future = json.dumps(json.loads(file.read_text()) | {"at": time.time() + 3600})
    file.write_text(future if spoil == "future" else spoil)
    assert find_agent("tax").pid == tax.pid and whole_scans.called
    settle("tax")
