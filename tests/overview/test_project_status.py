import json
import os
import threading
import time

import pytest

from tests.support.standin import StandIn, replace, reply, stamp, transcript_path, user
from veery.config.settings import Settings
from veery.fleet.scan import scan_fleet
from veery.overview import project_status


def history(box, *entries, name="s", ago=120):
    file = transcript_path(box.home / ".claude", box.cwd, name)
    common = {"cwd": str(box.cwd), "timestamp": stamp(time.time() - ago)}
    replace(file, "".join(json.dumps(common | entry) + "\n" for entry in entries))
    return file


def answer(call, *fields, **options):
    found = json.loads(call("status", ".", "--json", **options).stdout)
    return [found[field] for field in fields]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([reply(), {"type": "mode"}], ["idle", "done", "certain"]),
        ([{"type": "assistant", "stop_reason": "end_turn"}], ["idle", "done", "certain"]),
        ([reply(), reply(stop="tool_use"), user("x")], ["running", None, "certain"]),
        ([user("x")], ["stopped", None, "certain"]),
        ([], ["stopped", None, "certain"]),
        ([reply(stop="max_tokens")], ["unknown", None, "uncertain"]),
        ([reply(stop=None)], ["unknown", None, "uncertain"]),
        ([reply(cwd="/another/path/with/that/folder")], ["unknown", None, "uncertain"]),
    ],
)
def test_the_newest_transcript_answers(box, call, entries, expected):
    history(box, *entries)
    assert answer(call, "state", "reason", "confidence", "live") == [*expected, False]


def test_only_the_newest_counts_and_an_empty_folder_is_stopped(box, call):
    old = history(box, reply(stop="tool_use"), name="old")
    os.utime(old, (1, 1))
    new = history(box, reply())
    state, seconds, agent = answer(call, "state", "seconds_since_activity", "agent")
    assert (state, agent) == ("idle", "claude")
    assert seconds >= 119
    old.unlink()
    new.unlink()
    assert answer(call, "state") == ["stopped"]


def test_last_seen_working_goes_stale_and_is_in_no_list(box, call):
    history(box, reply(stop="tool_use"))
    assert "last seen working" in call("status").stdout
    assert scan_fleet().agents == ()
    history(box, reply(stop="tool_use"), ago=1000)
    assert answer(call, "state", "reason") == ["unknown", "stale"]


@pytest.mark.parametrize("timestamp", [None, "yesterday", 5, "2999-01-01T00:00:00Z"])
def test_a_bad_time_is_zero(box, call, timestamp):
    history(box, reply(timestamp=timestamp))
    assert answer(call, "state", "seconds_since_activity") == ["idle", 0]


@pytest.mark.parametrize(
    ("text", "line"),
    [("[\n", 1), ("{}\r{}\r", 1), ('{"type": "user"}\n{"type": "assistant",}\n', 2)],
)
def test_a_transcript_in_another_format_is_unknown(box, call, text, line):
    history(box).write_text(text)
    state, detail = answer(call, "state", "detail")
    assert (state, detail.endswith(f"is not JSON lines: see line {line}")) == ("unknown", True)


def test_an_unreadable_transcript_is_named(box, call):
    file = history(box)
    file.unlink()
    file.mkdir()
    assert str(file) in call("status", ".", code=1).stderr


def test_the_guess_ignores_git_and_ignored_files(box, call):
    shop = box.repository()
    (shop / ".git/info/exclude").write_text("*.log\n")
    (shop / "build.log").touch()
    os.utime(shop / "cart.py", (time.time() - 900,) * 2)
    assert answer(call, "state", "guess") == ["unknown", "idle"]
    assert answer(call, "guess", env={"VEERY_ACTIVE_WITHIN_MINUTES": "20"}) == ["running"]
    (shop / "new.py").touch()
    assert "probably working" in call("status", shop).stdout


def test_live_agents_are_rolled_up(box, call):
    history(box, reply())
    StandIn(box).working()
    StandIn(box).asking()
    assert answer(call, "state", "live", "needs_you") == ["running", True, 1]


def test_a_step_that_hangs_can_be_cancelled(box, monkeypatch):
    cancel, released = threading.Event(), threading.Event()

    def stalled_disk(folder):
        cancel.set()
        released.wait()
        return []

    monkeypatch.setattr(project_status, "_files", stalled_disk)
    found = project_status.status(str(box.home), scan_fleet(), Settings(), cancel)
    released.set()
    assert (found.state, found.guess) == ("unknown", None)


def test_a_missing_folder_is_no_target(call):
    assert "no folder" in call("status", "/no/such/folder", code=3).stderr
