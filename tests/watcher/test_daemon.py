"""The watcher and `veery watch`, as processes."""

import json
import os
import shutil
import subprocess
import time

import psutil

import veery
from tests.support.sandbox import until
from tests.support.standin import StandIn
from veery.watcher import control
from veery.watcher.launch import launch
from veery.watcher.prune import Pruning


def see_mark(box, pane, state):
    until(lambda: box.tmux("display", "-p", "-t", pane, "#{@veery_state}") == state, repr(state))


def test_it_marks_folds_and_stops(box, call, monkeypatch):
    agent = StandIn(box, session="work").working()
    box.tmux("set", "-g", "remain-on-exit", "on")
    call("ls"), call("summary"), call("status")
    assert not (box.state / "watcher.tried").exists()
    call("watcher", "start", env={"ANTHROPIC_API_KEY": "secret", "TMUX_PANE": "%9"})
    watcher = psutil.Process(control.running().pid)
    assert (watcher.cwd(), os.getsid(watcher.pid)) == ("/", watcher.pid)
    assert not {"ANTHROPIC_API_KEY", "TMUX_PANE"} & set(watcher.environ())
    see_mark(box, agent.pane, "running")
    agent.asking().hook("PermissionRequest")
    see_mark(box, agent.pane, "waiting_for_input")
    until(lambda: not any((box.state / "spool").iterdir()), "the spool empty")
    agent.kill()
    see_mark(box, agent.pane, "stopped")
    call("watcher", "stop")
    assert "@veery" not in box.tmux("show", "-w")
    control.ensure()
    status = json.loads(call("watcher", "status", "--json").stdout)
    assert (status["running"], status["stopped"]) == (False, True)
    assert not (box.state / "watcher.tried").exists()


def test_simultaneous_starts_leave_one_and_a_killed_one_is_replaced(box):
    children = [launch() for _ in range(20)]
    until(lambda: sum(child.poll() is None for child in children) == 1, "one left", timeout=90)
    (first,) = (child for child in children if child.poll() is None)
    assert until(control.running).pid == first.pid
    assert {child.returncode for child in children} == {0, None}
    first.kill()
    until(lambda: not control.running(), "it end")
    control.ensure()
    assert until(control.running).pid != first.pid
    first.wait()


def test_it_ends_when_there_is_no_agent(box, monkeypatch):
    monkeypatch.setenv("VEERY_WATCHER_IDLE_MINUTES", "0.002")
    assert launch().wait(30) == 0
    assert not (box.state / "watcher.pid").exists()


def test_an_upgrade_restarts_it_as_the_new_version(box):
    package = box.home / "site/veery"
    shutil.copytree(os.path.dirname(veery.__file__), package)
    old = box.start(box.bin / "veery", "_watcher", env={"PYTHONPATH": str(package.parent)})
    agent = StandIn(box, session="work").working()
    see_mark(box, agent.pane, "running")
    (package / "cli/internal.py").write_text("def watcher():\n    return 7\n")
    os.utime(package / "__init__.py", (1, 1))
    agent.hook("Stop")
    assert old.wait(30) == 7


def test_old_logs_are_pruned(box, run_task):
    (box.state / "logs").mkdir(parents=True)
    for name, age in (("logs/old.log", 20), ("logs/new.log", 1), (".x.tmp", 1), ("kept.json", 99)):
        (box.state / name).touch()
        os.utime(box.state / name, (time.time() - age * 86400,) * 2)
    run_task(Pruning())
    left = {file.name for file in box.state.rglob("*")}
    assert left & {"old.log", "new.log", ".x.tmp", "kept.json"} == {"new.log", "kept.json"}


def test_watch_prints_the_fleet_and_then_each_change(box):
    agent = StandIn(box).working()
    watch = box.start(box.bin / "veery", "watch", "--json", stdout=subprocess.PIPE)

    def line(state):
        lines = map(json.loads, watch.stdout)
        return next(line for line in lines if line["agent"]["state"] == state)

    first = json.loads(watch.stdout.readline())
    assert (first["type"], [a["state"] for a in first["agents"]]) == ("fleet", ["running"])
    agent.asking()
    change = line("waiting_for_input")
    assert (change["type"], change["previous"]["state"]) == ("changed", "running")
    agent.kill()
    assert line("stopped")["agent"]["name"] == "shop-1"
    assert not control.running()
