"""SIGKILL at each write of a command, and then the same command again."""

import inspect
import itertools
import json
import os
import signal
import sys

import psutil

from tests.support.faults import (
    SETTINGS,
    WRITERS,
    contents,
    die_at_write,
    killed_at_each_write,
    restore,
    states,
    user_settings,
    watch_once,
)
from tests.support.sandbox import until
from tests.support.workers import is_alive
from veery.store import journal
from veery.store import workers as store
from veery.system import programs
from veery.watcher import control


def assert_undamaged(box, call):
    assert json.loads(call("ls", "--json").stdout)["warnings"] == []
    assert not list(box.home.rglob("*.damaged-*"))


def test_folding(box, call, busy):
    saved = contents(box.state)
    for _ in killed_at_each_write(lambda: call("ls")):
        assert states(call)["busy"] == "running"
        assert len(list(journal.after())) == 3
        assert "cart.py" in call("activity", "--json").stdout
        assert_undamaged(box, call)
        restore(box.state, saved)


def test_each_small_writer(box, call, busy):
    call("ls")
    for command in WRITERS[:-1]:
        saved, workers = contents(box.state), [w.id for w in store.read_all()]
        for _ in killed_at_each_write(lambda: call(*command)):  # noqa: B023
            assert [worker.id for worker in store.read_all()] == workers
            assert call(*command).stderr == ""
            assert_undamaged(box, call)
            restore(box.state, saved)


def test_setup_and_its_removal(box, call, crew):
    settings = user_settings(box)
    own = json.loads(SETTINGS) | {"statusLine": {"type": "command", "command": "my-line"}}
    settings.write_text(before := json.dumps(own))
    os.link(settings, box.root / "dotfile")  # which is the hard case: it cannot be replaced
    install, remove = ["setup", "--yes", "--statusline"], ["setup", "--yes", "--remove"]
    saved = contents(box.home)
    for _ in killed_at_each_write(lambda: call(*install)):
        assert json.loads(settings.read_text())["env"] == own["env"]
        call(*install)
        call(*remove)
        assert settings.read_text() == before
        restore(box.home, saved)
    saved = contents(box.home)
    for _ in killed_at_each_write(lambda: call(*remove)):
        assert json.loads(settings.read_text())["env"] == own["env"]
        call(*remove)
        assert settings.read_text() == before
        restore(box.home, saved)


def test_removal_keeps_the_users_git_exclusions(box, call, crew):
    exclude = box.repository() / ".git/info/exclude"
    exclude.write_text("secrets\n")
    call("broadcast", "Adding tax")
    saved = contents(box.home)
    for _ in killed_at_each_write(lambda: call("setup", "--yes", "--remove", "--project")):
        assert exclude.read_text().startswith("secrets\n")
        restore(box.home, saved)


def test_spawn_with_a_worktree(box, call, crew):
    box.repository()
    for _ in killed_at_each_write(lambda: crew.spawn("tax", "--worktree")):
        if entry := crew.entries().get("tax"):
            assert (entry["state"] == "stopped") == (entry["pid"] is None)
            call("merge", "tax", "--commit", "Rest", code=None)
            assert (box.cwd / "cart.py").exists()
            call("delete", "tax")
        assert len(box.git("worktree", "list").splitlines()) == 1
        box.git("branch", "-D", "tax", code=None)
    assert crew.entry("tax")["state"] == "running"


def test_clean_keeps_commits_and_can_be_finished(box, call, crew):
    box.repository()
    tree = crew.finished("tax", "--worktree", script="git commit -q --allow-empty -m Work")["cwd"]
    box.git("merge", "-q", "tax")
    saved, note = contents(box.state), box.cwd / ".git/worktrees/tax/veery.json"
    made_by_veery = note.read_bytes()
    for _ in killed_at_each_write(lambda: call("clean", "tax")):
        assert "tax" in crew.entries() or not os.path.exists(tree)
        call("clean", "--all")
        assert not os.path.exists(tree) and not crew.entries()
        assert box.git("log", "-1", "--format=%s") == "Work"
        restore(box.state, saved)
        box.git("worktree", "add", "-q", "-B", "tax", tree)
        note.write_bytes(made_by_veery)


def test_respawn(box, call, crew):
    first = crew.spawn("job", "--tag", "kept")
    for _ in killed_at_each_write(lambda: call("respawn", "job")):
        (worker,) = store.read_all()
        assert (worker.id, worker.tags) == (first["id"], ("kept",))
    assert states(call) == {"job": "running"} and not is_alive(first["pid"])
    call("kill", "job")
    assert not box.processes()


def test_the_launcher(box, call, crew, monkeypatch):
    def spawn_with_death_at(number):
        code = f"{inspect.getsource(die_at_write)}die_at_write({number})\nmain()"
        imports = "import itertools, os, signal, sys\nfrom veery.cli.main import main\n"
        command = [sys.executable, "-c", imports + code]
        monkeypatch.setattr(programs, "veery_command", lambda *words: [*command, *words])
        return call("spawn", "job", "--", "sleep", "600", code=None)

    for number in itertools.count(1):
        if not (done := spawn_with_death_at(number)).returncode:
            break
        assert "its launcher was killed" in done.stderr
        assert not crew.entries() and not box.processes()
    assert number > 1 and states(call) == {"job": "running"}


def test_the_watcher(box, call, busy):
    call("ls")
    busy.asking()
    saved = contents(box.state)

    for _ in killed_at_each_write(lambda: watch_once(box)):
        assert not control.running()
        assert states(call) == {"busy": "waiting_for_input", "job": "stopped"}
        assert_undamaged(box, call)
        restore(box.state, saved)


def test_an_exit_that_is_recorded_during_a_look_is_not_taken_for_a_loss(crew, monkeypatch):
    ended = store.read(crew.finished("job", script="exit 7")["id"])
    until(lambda: not is_alive(ended.launcher.pid))
    store.write(ended._replace(ended_at=0.0, exit_code=None))
    read = store.read
    monkeypatch.setattr(store, "read", lambda id: (read(id), store.write(ended))[0])
    assert crew.entry("job")["detail"] == "exit 7"


def test_a_worker_outlives_its_launcher(box, call, crew):
    pid = crew.spawn("job")["pid"]
    launcher = psutil.Process(pid).ppid()
    os.kill(launcher, signal.SIGKILL)
    until(lambda: not is_alive(launcher))
    assert states(call) == {"job": "running"}
    call("kill", "job")
    assert states(call) == {"job": "stopped"} and not is_alive(pid)
