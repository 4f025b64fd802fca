"""A scan that reuses what has not changed finds the same as one that reads it all."""

import json
import signal

import psutil

from tests.support.sandbox import until
from tests.support.standin import StandIn, replace, tool_use, user
from veery.fleet import unchanged, verdict
from veery.fleet.scan import scan_with_context
from veery.model.wire import fleet_json
from veery.system import files


def test_each_kind_of_change_is_seen(box, monkeypatch):
    monkeypatch.setattr(unchanged, "WORTH_IT_FROM", 1)
    monkeypatch.setattr(files, "SETTLED_S", 0.02)
    box.repository()
    agent, other = StandIn(box), StandIn(box, "other", session="work").failed()
    agent.working().hook("UserPromptSubmit", prompt="Add sales tax")
    team = box.home / ".claude/teams/t/config.json"
    mate = {"agentId": "m", "name": "mate", "backendType": "in-process"}

    def told(*, only_news):
        fleet, context = scan_with_context(only_news=only_news)
        timeless = [each | {"since": 0} for each in fleet_json(fleet)["agents"]]
        return timeless, set(context.unchanged)

    def subagent():
        inner = agent.transcript.with_suffix("") / "subagents/agent-1.jsonl"
        agent.write(user("Look"), file=inner)

    changes = [
        (agent, lambda: agent.write(tool_use("c", command="sleep 99"))),
        (agent, lambda: agent.presence("waiting", "permission prompt")),
        (agent, lambda: agent.hook("SubagentStart", agent_id="s", agent_type="Plan")),
        (agent, subagent),
        (other, lambda: replace(team, json.dumps({"leadSessionId": "x", "members": [mate]}))),
        (other, lambda: other.done("Mended.")),
        (other, lambda: box.tmux("rename-session", "moved")),
        (other, lambda: replace(team, team.read_text().replace('"x"', f'"{other.session_id}"'))),
    ]
    for whose, change in changes:
        until(lambda whose=whose: whose.pid in told(only_news=True)[1], "it reused")
        change()
        assert told(only_news=True)[0] == told(only_news=False)[0]


def test_a_verdict_that_time_will_change_is_not_kept(box, monkeypatch):
    monkeypatch.setattr(unchanged, "WORTH_IT_FROM", 1)
    monkeypatch.setattr(files, "SETTLED_S", 0.02)
    monkeypatch.setattr(verdict, "SETTLE_S", 600)
    cut_off = StandIn(box, "cut-off").working().presence("idle")
    done = StandIn(box, "done").done()

    def reasons():
        fleet, context = scan_with_context(only_news=True)
        return done.pid in context.unchanged and {a.pid: a.reason for a in fleet.agents}

    assert until(reasons, "one reused") == {cut_off.pid: None, done.pid: "done"}
    monkeypatch.setattr(verdict, "SETTLE_S", 0)
    assert reasons() == {cut_off.pid: "interrupted", done.pid: "done"}


def test_processes_are_looked_at_each_time(box, monkeypatch):
    monkeypatch.setattr(unchanged, "WORTH_IT_FROM", 1)
    agent = StandIn(box)
    box.run("mkfifo", "gate")
    agent.pid = box.start("sh", "-c", "read x <gate; sh -c ': eval sleep; sleep 99; :'; :").pid
    agent.write(user("Go"), tool_use("c", command="sleep 99")).presence("busy")

    def scanned():
        fleet, context = scan_with_context(only_news=True)
        return fleet.agents[0], bool(context.unchanged)

    until(lambda: scanned()[1], "it reused")
    agent.signal(signal.SIGSTOP, psutil.STATUS_STOPPED)
    assert scanned()[0].reason == "suspended"
    agent.signal(signal.SIGCONT, psutil.STATUS_SLEEPING)
    until(lambda: scanned()[1], "it reused")
    assert scanned()[0].claims[-1].call == "c"
    (box.home / "gate").write_text("go\n")
    until(lambda: not scanned()[0].claims[-1].call, "its call begun")
    agent.kill()
    assert scanned()[0].state == "stopped"
    (box.state / "cache/unchanged.v1.pickle").write_bytes(b"\x80\x04 no")
    assert scanned()[0].state == "stopped"
