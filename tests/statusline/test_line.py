"""`veery statusline`, with and without the watcher's snapshot."""

import json
import os
import re
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from tests.support.installed import stop_watcher
from tests.support.sandbox import until
from tests.support.standin import StandIn
from veery.statusline import layout
from veery.store import snapshot
from veery.system import files, paths
from veery.watcher import control
from veery.workflow import store

HEAD = "[Claude] shop | 🌿 main | ✅"


@pytest.fixture(autouse=True)
def repository(box):
    stop_watcher(box)
    return box.repository()


def payload(box, **more):
    return json.dumps({"cwd": str(box.cwd), "model": {"display_name": "Claude"}} | more)


@pytest.fixture
def line(box, call):
    def line(env=None, **more):
        done = call("statusline", input=payload(box, **more), env=env, cwd=box.home)
        assert not (box.state / "logs/errors.log").exists()
        return done.stdout.removesuffix("\n")

    return line


@pytest.fixture
def busy(box, call):
    """The agent's JSON for a line that has every segment."""
    call("log", "phase", "build", "RED", "start")
    call("workflow", "progress", "3/8")
    call("log", "agent", "build", "Plan", "starting: UserProfile component tests")
    StandIn(box, "other").asking()
    return {
        "session_id": StandIn(box, "own").asking().session_id,
        "context_window": {"used_percentage": 41.6},
        "cost": {"total_cost_usd": 1.5},
        "rate_limits": {"five_hour": {"used_percentage": 92}, "seven_day": {"used_percentage": 9}},
    }


def test_a_build_from_start_to_end(box, call, line):
    assert line(context_window={"used_percentage": None}, cost={"total_cost_usd": 0}) == HEAD
    call("workflow", "step", "build", "start")
    assert line() == f"{HEAD} | 🤖 build ✓"
    call("log", "phase", "build", "refactor", "start")
    for task in ("Twenty characters ok", "b", "c"):
        call("log", "agent", "build", "Plan", f"starting: {task}")
    assert line() == f"{HEAD} | 🔵 REFACTOR | 🤖 Plan: Twenty characters ok +2 ⚡"
    call("workflow", "clear")
    box.git("checkout", "--detach")
    (box.cwd / "new").mkdir()
    for name in ("cart.py", "new/a", "new/b\nc"):
        (box.cwd / name).write_text("x")
    assert line() == f"[Claude] shop | 🌿 {box.git('rev-parse', '--short=7', 'HEAD')} | 📝 3"


def test_every_segment_in_both_styles_and_any_order(box, line, busy):
    assert line(**busy) == (
        f"{HEAD} | 🔴 RED 3/8 | 🤖 Plan: UserProfile compo... ⚡"
        " | 🧠 42% | $1.50 | ⏳ 5h 92% | 🟡 1 needs you"
    )
    assert line({"VEERY_STATUSLINE_STYLE": "ascii"}, **busy).isascii()
    box.configure('[statusline]\nstyle = "ascii"\nsegments = ["fleet", "changes", "phase"]')
    assert line(**busy) == "1 needs you | clean | RED 3/8"


def test_the_least_important_goes_first(line, busy):
    narrow = {"COLUMNS": "48"}
    assert line(narrow, **busy) == "🔴 RED 3/8 | 🤖 Plan ⚡ | 🟡 1 needs you"
    assert line({"COLUMNS": "32", "CLAUDECODE": "1"}, **busy) == "🔴 RED 3/8 | 🟡 1 needs you"


@given(st.lists(st.text("ab 日本🌿é", min_size=1), min_size=3, max_size=3), st.integers(1, 60))
def test_the_line_fits_in_cells(texts, columns):
    segments = dict(zip(("project", "branch", "activity"), ([text] for text in texts), strict=True))
    assert wcswidth(layout.fit(segments, columns)[0]) <= columns


@pytest.mark.parametrize(
    "stdin", ["", "{", "[1]", '{"cwd": 5, "model": [], "cost": {"total_cost_usd": NaN}}']
)
def test_any_input_gives_a_line(call, stdin):
    assert call("statusline", "--what", input=stdin).stdout == f"{HEAD}\n"


@pytest.mark.parametrize(
    "state", [b"\xff{", b'{"version": 9}', b'{"version": 1, "step": 3, "logged": 1, "chain": []}']
)
def test_an_unusable_state_file_is_left_out(box, line, state):
    files.write_atomic(store.path(str(box.cwd)), state)
    assert line() == HEAD


def test_outside_git_and_without_it(box, line):
    assert line(cwd=str(box.home / "gone\0\ud800")).startswith("[Claude] gone")
    assert line({"PATH": "/nowhere"}) == "[Claude] shop | 🌿 main | 📝 ?"


def test_no_control_character_reaches_the_line(call, line):
    nasty = "a\x1b[31m\x1b]0;title\x07\r\n\x9bb"
    call("log", "agent", "build", "Plan", f"starting: {nasty}")
    assert line(model={"display_name": nasty}) == f"[a b]{HEAD[8:]} | 🤖 Plan: a b ⚡"


def test_the_index_is_never_written(box, line):
    os.utime(box.cwd / "cart.py", (1, 1))  # which a plain `git status` would note in the index
    before = files.stamp(box.cwd / ".git/index")
    assert (line(), files.stamp(box.cwd / ".git/index")) == (HEAD, before)


@pytest.mark.parametrize(("age", "counts"), [(25, "📝 7 | 🟡 2"), (35, "📝 ? | 🟡 ?")])
def test_a_count_that_is_too_old_is_not_believed(box, line, age, counts):
    then = time.time() - age
    prepared = {paths.key(str(box.cwd)): {"changed": 7}, snapshot.FLEET: {"need_you": "a b"}}
    for key, facts in prepared.items():
        snapshot.FACTS.save(facts, key)
        snapshot.confirm(key, then)
    with files.lock(paths.state("locks", "watcher")):
        assert line() == f"[Claude] shop | 🌿 main | {counts} need you"


def test_it_starts_the_watcher_and_then_needs_only_the_snapshot(box, call):
    (box.state / "watcher.stopped").unlink()
    box.configure("statusline.segments = ['changes', 'activity']")
    agent = StandIn(box).working()
    stdin = payload(box, session_id=agent.session_id)

    def quickly(expected):
        command = (sys.executable, "-X", "importtime", box.bin / "veery", "statusline")
        done = box.run(*command, input=stdin)
        loaded = set(re.findall(r"\| +(\S+)\n", done.stderr))
        slow = {"typing", "argparse", "tomllib", "subprocess", "datetime", "socket"}
        return done.stdout == f"{expected}\n" and "json" in loaded and not loaded & slow

    assert call("statusline", input=stdin).stdout == "✅\n"
    until(control.running, "the watcher")
    until(lambda: quickly("✅"), "a line without slow imports")
    (box.cwd / "cart.py").write_text("price = 2\n")
    agent.hook("SubagentStart", agent_id="a", agent_type="Explore")
    until(lambda: quickly("📝 1 | 🤖 Explore"), "the change and the subagent")
    box.configure("statusline.segments = ['project']")
    assert call("statusline", input=stdin).stdout == "shop\n"


def test_log_loads_nothing_heavy(box):
    command = (sys.executable, "-X", "importtime", box.bin / "veery", "log")
    loaded = box.run(*command, "agent", "build", "Plan", "starting").stderr.split()
    assert "json" in loaded
    assert not {"argparse", "dataclasses", "pathlib", "subprocess", "psutil"} & set(loaded)


def test_a_wrapped_line_gets_the_json_and_is_never_dropped(box):
    def wrapped(**env):
        command = r"grep -c display_name; printf '\033[1msecond\033[0m\n'; exit 3"
        return box.veery("statusline", "--wrap", command, input=payload(box), env=env).stdout

    until(lambda: wrapped() == f"{HEAD} | 1\nsecond\n", "it as a segment")
    assert wrapped(COLUMNS=str(wcswidth(HEAD))) == f"{HEAD}\n1\nsecond\n"


def test_a_slow_wrapped_line_shows_at_the_next_refresh(box):
    os.mkfifo(gate := Path(box.root, "gate"))
    command = ("statusline", "--wrap", f"cat {gate}")
    assert box.veery(*command, input=payload(box)).stdout == f"{HEAD}\n"
    gate.write_text("late")
    (stored,) = until(lambda: list(box.state.glob("cache/statusline-*.json")), "its output")
    with files.lock(f"{stored}.lock"):  # as while another run is under way
        assert box.veery(*command, input=payload(box)).stdout == f"{HEAD} | late\n"
