import json
import time

from tests.support.standin import StandIn, reply
from veery.model.agent import Agent
from veery.model.states import State
from veery.operations import timeline
from veery.overview.fleet import scan_overview
from veery.store import timeline as store
from veery.watcher.task import Update
from veery.watcher.timeline import Timeline


def test_totals_count_only_the_hours_asked_for(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 4100)
    phases = {0: "working", 1000: "blocked", 1600: "unobserved", 2000: "done", 2100: "idle"}
    store.append(store.Entry("a", at, phase) for at, phase in phases.items())
    store.append([store.Entry("ab", 0, "blocked")])
    found = timeline.timeline(Agent("a", "a", "", State.RUNNING, 4000), hours=1)
    assert (found.worked_seconds, found.waited_seconds) == (500 + 100, 600 + 100)


def test_the_watcher_keeps_the_record(box, call):
    agent, history = StandIn(box), Timeline()
    for step in (
        agent.working,
        agent.asking,
        agent.asking,
        agent.done,
        lambda: call("seen", "--all"),
    ):
        step()
        history.run(Update(*scan_overview()))
    spans = json.loads(call("timeline", "shop-1", "--json").stdout)["spans"]
    assert [span["phase"] for span in spans] == ["working", "blocked", "done", "idle"]
    assert "waited for you" in call("timeline", "shop-1").stdout


def test_projects_are_added_found_and_removed(box, call):
    def listed():
        return [p["path"] for p in json.loads(call("project", "list", "--json").stdout)["projects"]]

    shop, loose = box.repository(), box.home / "notes"
    loose.mkdir()
    box.configure('project_dirs = ["~/code"]')
    call("project", "add", loose)
    assert listed() == [str(loose), str(shop)]
    assert "project_dirs" in call("project", "remove", shop, code=3).stderr
    loose.rmdir()
    assert len(listed()) == 2
    call("project", "remove", loose)
    assert listed() == [str(shop)]


def test_the_digest(box, call):
    box.repository()
    done, asking, limited = (StandIn(box, name) for name in ("tax", "docs", "cart"))
    quota = {"status": "rejected", "resetsAt": time.time() + 600, "rateLimitType": "five_hour"}
    error = reply("Hit the limit", isApiErrorMessage=True, quotaLimits=quota)
    history = Timeline()
    for steps in (
        (done.working, asking.asking, limited.working),
        (done.done, lambda: limited.write(error).presence("idle")),
    ):
        for step in steps:
            step()
        history.run(Update(*scan_overview()))
    Timeline().run(Update(*scan_overview()))  # another watcher
    found = json.loads(call("timeline", "--since", "1h", "--json").stdout)
    assert [(e["name"], e["kind"]) for e in found["events"]] == [
        ("tax", "finished"),
        ("cart", "limited"),
    ]
    assert [(w["name"], w["attention"]) for w in found["waiting"]] == [
        ("docs", "blocked"),
        ("cart", "failed"),
        ("tax", "done"),
    ]
    shown = call("timeline").stdout
    assert "1 finished, 1 limited, 3 waiting for you" in shown and "▓ blocked" in shown
