import json
import time

import pytest

from tests.support.dashboard import use_dashboard
from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox, until
from tests.support.sshd import Server
from tests.support.standin import StandIn
from veery.config.settings import Settings
from veery.remote import hosts, link
from veery.remote.decode import agent_from


@pytest.fixture
def there():
    with Sandbox() as sandbox:
        stop_watcher(sandbox)
        yield sandbox


@pytest.fixture
def server(box, there):
    box.configure('hosts = ["build"]')
    return Server(box, there)


def test_ls_merges_the_hosts_and_names_one_that_is_down(box, there, server, call, monkeypatch):
    monkeypatch.setattr(hosts, "_PATIENCE", 60)
    box.configure('hosts = ["spare", "build"]')
    StandIn(box, "near").working()
    StandIn(there, "far").asking()
    listed = json.loads(call("ls", "--hosts", "--json").stdout)
    assert [(a["host"], a["name"], a["state"]) for a in listed["agents"]] == [
        ("build", "far", "waiting_for_input"),
        (None, "near", "running"),
    ]
    assert [(h["name"], h["state"]) for h in listed["hosts"]] == [
        ("spare", "down"),
        ("build", "up"),
    ]
    assert "spare is down, no answer yet: ssh: connect" in listed["warnings"][0]
    assert "cannot reach spare" in call("status", "spare:far", code=1).stderr


def test_commands_run_on_the_host_with_text_on_stdin(box, there, server):
    there.veery("spawn", "far", "--tmux", "--", "sh", "-c", "exec cat >got")
    text = "-n $(touch x) 'é' build:far"
    assert box.veery("send", "build:far", text).stdout == "sent\n"
    got = there.home / "got"
    until(lambda: got.exists() and got.read_text() == f"{text}\n", "the text")
    assert "no agent 'nobody'" in box.veery("status", "build:nobody", code=3).stderr
    box.pane("env", "-u", "TMUX", "veery", "attach", "build:far")
    until(lambda: there.tmux("list-clients"), "the client on the host")


def test_the_dashboard_follows_a_host_that_goes_and_returns(box, there, server, monkeypatch):
    monkeypatch.setattr(link, "_FIRST_PAUSE", 0.05)
    stop_watcher(box)
    far = StandIn(there, "far").working()

    async def visit(user):
        await user.see("build:far")
        far.asking("make deploy")
        await user.see("Bash: make deploy")
        await user.press("2")
        await user.see("Asks")
        server.stop()
        await user.see("build is down, last answered")
        await user.see("unknown: stale")
        server.start()
        await user.see("waiting: permission")

    use_dashboard(box, visit)


def test_the_watcher_notifies_of_a_host(box, there, server, call):
    box.configure('hosts = ["build"]\nnotify.command = "cat >>~/told"')
    StandIn(there, "far").asking()
    call("watcher", "start")
    told = box.home / "told"
    event = json.loads(until(lambda: told.exists() and told.read_text(), "the notification"))
    assert (event["host"], event["name"], event["event"]) == ("build", "far", "blocked")


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ("echo Welcome; echo '{\"version\": 2}'; sleep 600", "other_version"),
        ("echo 'no such command' >&2; exit 2", "other_version"),
        ("exit 127", "down"),
        ("sleep 600", "slow"),
    ],
)
def test_a_host_in_trouble_shows_as_such(box, there, server, monkeypatch, script, state):
    monkeypatch.setattr(hosts, "_PATIENCE", 0.2 if state == "slow" else 60)
    (there.bin / "veery").unlink()
    (there.bin / "veery").write_text(f"#!/bin/sh\n{script}\n")
    (there.bin / "veery").chmod(0o755)
    (host,) = hosts.ask_once(Settings.load())
    assert host.state == state
    assert hosts.trouble(host, time.time()).startswith("build is ")


def test_a_hosts_text_stays_text_and_its_clock_is_corrected():
    fields = {"name": "a\x1b[2Jb", "state": "novel", "since": "1970-01-01T00:01:00Z", "tmux": 5}
    agent = agent_from(fields, "build", skew=40)
    assert (agent.target, agent.state, agent.since, agent.tmux) == (
        "build:ab",
        "unknown",
        100,
        None,
    )
