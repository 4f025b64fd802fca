"""The fleet, from real processes and files in Claude Code's formats."""

import json
import signal
import time

import psutil
import pytest

from tests.support.standin import StandIn, reply, spool, tool_result, tool_use, turn_end, user
from veery.fleet.scan import scan_fleet
from veery.system.tmux import Tmux


@pytest.fixture(autouse=True, params=["native", "portable"])
def backend(request, box, monkeypatch):
    monkeypatch.setenv("VEERY_PROCESS_BACKEND", request.param)


def states():
    return {a.name: "/".join(filter(None, (a.state, a.reason))) for a in scan_fleet().agents}


def only():
    (agent,) = scan_fleet().agents
    return agent


def test_those_that_need_you_come_first_oldest_first(box):
    assert states() == {}
    StandIn(box, "busy").working()
    StandIn(box, "done").done("All green.")
    StandIn(box, "failed").failed()
    StandIn(box, "second").asking("make").presence("waiting", "permission prompt", ago=1)
    StandIn(box, "first").asking("rm -r x").presence("waiting", "permission prompt", ago=2)
    assert [(a.name, a.attention, a.detail) for a in scan_fleet().agents] == [
        ("first", "blocked", "Bash: rm -r x"),
        ("second", "blocked", "Bash: make"),
        ("failed", "failed", "rate limit: Usage limit reached"),
        ("done", "done", "All green."),
        ("busy", None, ""),
    ]


def test_a_turn_from_before_the_first_run_counts_as_seen(box):
    agent = StandIn(box).done()
    assert only().attention is None
    agent.done()
    assert only().attention == "done"


def test_a_zombie_is_stopped_and_a_suspended_process_unknown(box):
    agent = StandIn(box).asking()
    agent.signal(signal.SIGSTOP, psutil.STATUS_STOPPED)
    assert states() == {"shop-1": "unknown/suspended"}
    agent.kill()
    assert states() == {"shop-1": "stopped"}
    assert not only().needs_you


def test_an_agent_that_leaves_no_trace_is_remembered(box):
    agent = StandIn(box).working()
    id = only().id
    agent.presence_file.unlink()
    agent.kill()
    assert (only().id, only().state, only().task) == (id, "stopped", "Add sales tax")


def test_a_reused_pid_does_not_revive_an_agent(box):
    StandIn(box).presence("busy", procStart="1")
    assert states() == {"shop-1": "stopped"}


def test_a_process_does_not_own_an_event_from_before_it_began(box):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "old"}
    spool(box, payload, StandIn(box).pid, at=time.time() - 60)
    assert only().state == "stopped"


def test_clear_keeps_the_id_and_ends_only_that_conversation(box):
    agent = StandIn(box).hook("UserPromptSubmit", prompt="One").hook("Stop")
    id = only().id
    agent.hook("SessionEnd", reason="clear")
    agent.session_id = "next"
    agent.hook("SessionStart", source="clear")
    assert (only().id, only().session_id, only().reason, only().task) == (id, "next", "ready", "")


def test_agents_in_one_folder_stay_apart(box):
    StandIn(box, "outer").working().hook("UserPromptSubmit")
    nested = StandIn(box, "nested").presence("busy", entrypoint="sdk-cli")
    nested.hook("Stop").hook("SessionEnd").kill()
    assert states() == {"outer": "running", "nested": "stopped"}


def test_every_event_refreshes_the_time(box):
    agent = StandIn(box).hook("UserPromptSubmit")
    before = only()
    agent.hook("Novel")
    assert only().last_activity_at > before.last_activity_at
    assert (only().state, only().since) == ("running", before.since)


def test_config_folders(box, monkeypatch):
    for name in ("own", "listed", "unlisted"):
        StandIn(box, name, config=box.home / name).working()
    box.configure('[claude]\nconfig_dirs = ["~/listed"]')
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(box.home / "own"))
    assert set(states()) == {"own", "listed"}


def test_the_dialog_is_the_first_call_that_has_not_started(box):
    agent = StandIn(box).write(
        user("Go"),
        tool_use("1", "Read", "m", file_path="/a"),
        tool_use("2", "Bash", "m", command="make"),
        tool_use("3", "Bash", "m", command="make install"),
        tool_result("1"),
    )
    agent.presence("waiting", "permission prompt")
    first = only()
    agent.write(tool_result("2"))
    assert (first.detail, only().detail) == ("Bash: make", "Bash: make install")
    assert first.dialog_id != only().dialog_id


def test_subagents_teammates_and_shells_without_hooks(box):
    agent = StandIn(box).write(
        user("Go"),
        tool_use("1", command="npm run dev"),
        tool_result("1", backgroundTaskId="b1"),
        reply(),
        turn_end(pendingBackgroundAgentCount=1),
    )
    folder = agent.transcript.with_suffix("") / "subagents"
    agent.write(user("Look"), file=folder / "agent-busy.jsonl")
    agent.write(user("Look"), reply(), file=folder / "agent-back.jsonl")
    (folder / "agent-busy.meta.json").write_text('{"agentType": "qa", "description": "Review"}')
    team = agent.config / "teams/t/config.json"
    team.parent.mkdir(parents=True)
    members = [{"agentId": "m@t", "name": "m", "backendType": "in-process"}, {"name": "lead"}]
    team.write_text(json.dumps({"leadSessionId": agent.session_id, "members": members}))
    agent.presence("busy")
    assert [t[:3] for t in only().subagents] == [("busy", "qa", "Review"), ("m@t", "teammate", "m")]
    agent.presence("shell")
    assert [t[:3] for t in only().background] == [("b1", "shell", "npm run dev")]


def test_background_jobs(box):
    StandIn(box, "spare").presence("idle", kind="bg", spare=True)
    StandIn(box, "working").presence("busy", kind="bg", jobId="j1")
    for job, state in (("j1", "working"), ("j2", "blocked"), ("j3", "done")):
        file = box.home / ".claude/jobs" / job / "state.json"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps({"state": state, "name": state, "needs": "Which one?"}))
    assert states() == {
        "blocked": "waiting_for_input/question",
        "working": "running",
        "done": "stopped",
    }


def test_the_task_is_the_title_else_the_first_prompt(box):
    agent = StandIn(box).write(user("<command-name>/clear</command-name>"))
    agent.write(user("Fix \x1b[31mthe\ncart"), user("And more")).presence("busy")
    assert only().task == "Fix the cart"
    with agent.transcript.open("a") as file:
        file.write('{"type":"custom-title","customTitle":"Mine"}\n')
        file.write('{"type":"ai-title","aiTitle":"Theirs"}\n')
    assert only().task == "Mine"


def test_a_resumed_conversation_is_ready(box):
    agent = StandIn(box).failed()
    agent.presence("idle", sessionSince=time.time() * 1000)
    assert states() == {"shop-1": "idle/ready"}


def test_an_unreadable_presence_file_is_unknown_and_a_warning(box):
    agent = StandIn(box).working()
    agent.presence_file.write_bytes(b"\xff\x00{")
    fleet = scan_fleet()
    assert [a.state for a in fleet.agents] == ["unknown"]
    assert str(agent.presence_file) in fleet.warnings[0]


def test_worktrees_group_under_their_repository(box):
    shop = box.repository()
    box.git("worktree", "add", "-b", "feat/tax", box.home / "tax")
    StandIn(box, "a", session="work").working()
    StandIn(box, "b", session="work", cwd=box.home / "tax").asking()
    box.pane("sleep", "60", session="empty")
    fleet = scan_fleet()
    assert [(a.project, a.checkout.branch, a.tmux.pane) for a in fleet.agents] == [
        ("shop", "feat/tax", "%1"),
        ("shop", "main", "%0"),
    ]
    assert [(g.kind, g.name, g.state, g.blocked) for g in fleet.groups] == [
        ("tmux_session", "empty", "unknown", 0),
        ("tmux_session", "work", "running", 1),
        ("project", "shop", "running", 1),
    ]
    assert fleet.groups[2].id == str(shop)


def test_a_stalled_tmux_is_a_warning_and_stops_nobody(box, monkeypatch):
    StandIn(box, session="work").working()
    server = psutil.Process(int(box.tmux("display", "-p", "#{pid}")))
    server.suspend()
    monkeypatch.setitem(Tmux.run.__kwdefaults__, "timeout_s", 0.1)
    fleet = scan_fleet()
    assert [a.state for a in fleet.agents] == ["running"]
    assert "does not answer" in fleet.warnings[0]
