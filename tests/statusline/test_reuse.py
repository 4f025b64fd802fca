"""The installed command prints the last line again, without Python, just while that still holds."""

import itertools
import json
import os
import shutil
import signal

import pytest

from tests.support.sandbox import require, until
from veery.config.catalogue import all_settings
from veery.model.status_command import compose
from veery.statusline import reuse
from veery.store import snapshot
from veery.system import files, paths

KEPT, FRESH = "it's $kept `é` \\n\n", "from veery\n"


@pytest.fixture
def line(box, call):
    """Shows KEPT if the shell reuses the line. A stand-in for veery notes what it is given."""
    box.repository()
    key, clock, watcher = paths.key(str(box.cwd)), itertools.count(998), box.start("sleep", "600")
    (box.bin / "veery").unlink()
    (box.bin / "veery").write_text(
        '#!/bin/sh\ncat >~/input; printf %s "$VEERY_LINE" >~/told; echo from veery\n'
    )
    (box.bin / "veery").chmod(0o755)
    box.configure("statusline.segments = ['model', 'changes', 'phase']")
    files.write_atomic(paths.state("watcher.pid"), f"{watcher.pid} - -\n".encode())
    for name, facts in {key: {"changed": 0}, snapshot.FLEET: {"need_you": ""}}.items():
        snapshot.FACTS.save(facts, name)
        snapshot.confirm(name, files.modified_at(paths.state("watcher.pid")))

    def line(shell="/bin/sh", wrap="", env=None, **more):
        fields = {"session_id": "s-1", "cwd": str(box.cwd), "model": {"id": KEPT.strip()}}
        sent = json.dumps(fields | {"cost": {"total_duration_ms": next(clock)}} | more)
        command = compose("veery", wrap, inherit=False)
        shown = box.run(shell, "-c", command, input=sent, env=env).stdout
        if shown != FRESH:
            return KEPT if shown.startswith(f"[{KEPT.strip()}] | ✅") else shown
        given = (box.home / "input").read_text()
        assert given.rstrip("\n") == sent
        told = (env or {}) | {"VEERY_LINE": (box.home / "told").read_text()}
        call("statusline", *["--wrap", wrap] * bool(wrap), input=given, env=told)
        return FRESH

    line.watcher, line.key = watcher, key
    with files.lock(paths.state("locks", "watcher")):
        yield line


def settles(line, **how):
    return until(lambda: line(**how) == KEPT, "the kept line")


@pytest.mark.parametrize("shell", ["/bin/sh", "bash"])
def test_each_change_goes_to_veery(box, call, line, shell):
    changes = [
        lambda: box.git("checkout", "-qb", "other"),
        lambda: call("workflow", "step", "build", "start"),
        lambda: snapshot.FACTS.save({"changed": 0, "more": 1}, line.key),
        lambda: snapshot.FACTS.save({"need_you": "a"}, snapshot.FLEET),
        lambda: box.configure("statusline.segments = ['model', 'changes', 'fleet']"),
        lambda: (box.cwd / ".veery.toml").write_text(""),
        lambda: (box.cwd / ".veery.toml").unlink(),
        lambda: files.write_atomic(str(box.home / ".claude/settings.json"), b"{}"),
    ]
    require(shutil.which(shell), f"{shell} is not installed")
    for change in changes:
        settles(line, shell=shell)
        change()
        assert line(shell=shell) == FRESH
    for other in ({"env": {"COLUMNS": "99"}}, {"cost": {"total_duration_ms": 5, "x": 1}}):
        settles(line, shell=shell)
        assert line(shell=shell, **other) == FRESH


def test_nothing_is_reused_once_the_watcher_is_behind_or_dead(box, line):
    for key in (line.key, snapshot.FLEET):
        settles(line)
        expiry = files.modified_at(snapshot.expiry_file(key))
        snapshot.confirm(key, expiry - 100)
        assert [line(), line()] == [FRESH] * 2
        snapshot.confirm(key, expiry - snapshot.FRESH_FOR_S)
    settles(line)
    line.watcher.kill()
    line.watcher.wait()
    assert line() == FRESH


def test_a_wrapped_command_runs_each_time_and_a_hanging_one_only_once(box, line):
    (word := box.home / "word").write_text("one")
    wrap = f"grep -q session_id && cat {word}"
    settles(line, wrap=wrap)
    word.write_text("two")
    assert line(wrap=wrap) == FRESH
    settles(line, wrap=wrap)
    word.unlink()
    os.mkfifo(word)
    command, given = compose("veery", wrap, inherit=False), (box.home / "input").open()
    with given:
        hanging = box.start("/bin/sh", "-c", command, stdin=given, start_new_session=True)
        with word.open("w"):
            os.killpg(hanging.pid, signal.SIGKILL)  # as the agent does
    assert box.run("/bin/sh", "-c", command, input=(box.home / "input").read_text()).stdout == FRESH


def test_a_damaged_line_is_passed_over(box, line):
    settles(line)
    (box.state / "snapshot/line-s-1.sh").write_text("veery_same_input '")
    assert line() == FRESH
    assert line(session_id="../x") == FRESH


def test_the_script_knows_each_setting():
    script = files.read_bytes(reuse.__file__.replace(".py", ".sh")).decode()
    own = [each for key, each in all_settings().items() if key.startswith("statusline.")]
    assert own and all(f"${setting.variable}" in script for setting in own)
