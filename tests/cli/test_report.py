import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.standin import replace, stamp
from veery.fleet.scan import scan_fleet
from veery.model.states import State
from veery.store import reports


@pytest.fixture
def file(box):
    return box.state / "status/work.state"


def entry(state, ago=0):
    return {"state": state, "updated_at": stamp(time.time() - ago)}


def shown():
    fleet = scan_fleet()
    agents = {agent.name: agent.reason or agent.state for agent in fleet.agents}
    return agents, [(g.name, g.state) for g in fleet.groups if g.kind == "tmux_session"]


def test_entries_come_and_go_one_by_one(call, file):
    call("report", "running", "--id", "a", "--session", "work")
    call("report", "waiting_for_input", "--id", "b", "--session", "work")
    assert shown() == ({"b": "waiting_for_input", "a": "running"}, [("work", "running")])
    before = file.read_bytes()
    call("report", "--end", "--id", "nobody", "--session", "work")
    assert file.read_bytes() == before
    call("report", "--end", "--id", "a", "--session", "work")
    assert shown() == ({"b": "waiting_for_input"}, [("work", "waiting_for_input")])
    call("report", "--end", "--id", "b", "--session", "work")
    assert not file.exists()


def test_entries_go_stale_one_by_one(box, file, monkeypatch):
    replace(file, json.dumps({"agents": {"a": entry("running", 1000), "b": entry("idle", 60)}}))
    assert shown() == ({"a": "stale", "b": "idle"}, [("work", "idle")])
    box.configure("stale_after_minutes = 20")
    assert shown()[1] == [("work", "running")]
    monkeypatch.setenv("VEERY_STALE_AFTER_MINUTES", "0.5")
    assert shown()[1] == [("work", "unknown")]


@pytest.mark.parametrize(("more", "id"), [({"session_id": "s"}, "s"), ({}, "default")])
def test_the_first_write_converts_the_short_form(call, file, more, id):
    old = entry("idle")
    replace(file, b"\xef\xbb\xbf" + json.dumps(old | more).encode() + b"\r\n")
    assert shown()[1] == [("work", "idle")]
    call("report", "running", "--id", "new", "--session", "work")
    stored = json.loads(file.read_text())
    assert (list(stored), list(stored["agents"])) == (["version", "agents"], [id, "new"])
    assert stored["agents"][id] == old


def test_an_empty_map_is_stopped(file):
    replace(file, '{"agents": {}}')
    assert shown() == ({}, [("work", "stopped")])


def test_a_damaged_file_is_named_and_kept(call, file):
    replace(file, "{oops")
    assert str(file) in scan_fleet().warnings[0]
    assert "is kept as" in call("report", "idle", "--session", "work").stderr
    assert [kept.read_text() for kept in file.parent.glob("*.damaged-*")] == ["{oops"]


def test_the_session_is_the_callers(box, call):
    pane = box.pane("sleep", "60", session="a/b")
    inside = {"TMUX": box.tmux("display", "-p", "#{socket_path},1,0"), "TMUX_PANE": pane}
    call("report", "running", env=inside)
    assert [(a.tmux.session, a.tmux.pane) for a in scan_fleet().agents] == [("a/b", pane)]
    call("report", "running", "--session", "../x", code=2)


def test_simultaneous_reports_lose_nothing():
    with ThreadPoolExecutor(20) as pool:
        for n in range(20):
            pool.submit(reports.put, "work", str(n), State.IDLE, time.time(), {}, print)
    assert len(shown()[0]) == 20
