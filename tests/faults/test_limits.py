"""Files beyond the limits of docs/limits.md. They are sparse, and far too large to be read."""

import json
import os

import pytest

from tests.support.faults import states, user_settings
from tests.support.standin import StandIn, spool, user


def make_huge(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    os.truncate(file, 1 << 39)


@pytest.mark.parametrize(
    ("name", "kilobytes"),
    [
        (".config/veery/config.toml", 1024),
        (".local/state/veery/status/ops.state", 1024),
        (".local/state/veery/workers/0a1b2c3d.json", 16384),
        (".local/state/veery/roster.json", 16384),
        ("shop/.claude/loop-state.json", 1024),
        ("shop/.claude/activity.json", 256),
    ],
)
def test_it_is_left_out_with_a_warning(box, call, name, kilobytes):
    (box.home / "shop").mkdir()
    StandIn(box, cwd=box.home / "shop").working()
    make_huge(box.home / name)
    listed = json.loads(call("ls", "--json").stdout)
    assert [agent["state"] for agent in listed["agents"]] == ["running"]
    (warning,) = listed["warnings"]
    assert os.path.basename(name) in warning and f"limit of {kilobytes} KB" in warning
    assert (box.home / name).stat().st_size == 1 << 39


def test_settings_and_prompts_are_refused(box, call):
    make_huge(settings := user_settings(box))
    assert "limit of 65536 KB" in call("setup", "--yes", code=1).stderr
    assert "longer than 2 MB" in call("spawn", "x", "--prompt-file", settings, code=2).stderr


def test_a_hook_payload_is_set_aside(box, call):
    make_huge(spool(box, {}, StandIn(box).working().pid))
    assert states(call) == {"shop-1": "running"}
    assert "limit of 16384 KB" in call("diagnose").stdout


def test_an_agent_is_read_without_its_presence_file_and_a_line_of_its_transcript(box, call):
    agent = StandIn(box).done().hook("SessionStart")
    with agent.transcript.open("r+b") as file:
        file.seek(8 << 20, os.SEEK_END)
        file.write(b"\n")
    agent.write(user("Go on"))
    make_huge(agent.presence_file)
    listed = json.loads(call("ls", "--json").stdout)
    assert [(a["state"], a["task"]) for a in listed["agents"]] == [("running", "Add sales tax")]
    assert str(agent.presence_file) in listed["warnings"][0]
