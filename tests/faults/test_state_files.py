"""Each file that the features leave in the state folder, spoiled in each way."""

import json
import random

import pytest

from tests.support.faults import READERS, WRITERS, contents, in_child, restore, states, watch_once


def of_wrong_shape(data):
    try:
        return json.dumps({key: [[7]] for key in json.loads(data)} | {"version": 1}).encode()
    except (ValueError, TypeError):
        return b'[]\n{"at": []}\nnull\n'


@pytest.fixture
def saved(box, call, busy):
    for command in (*WRITERS, *READERS):
        call(*command)
    in_child(lambda: watch_once(box))
    busy.hook("PreToolUse", tool_name="Read", tool_use_id="b")
    return {file: data for file, data in contents(box.state).items() if data}


def use_everything(box, call):
    in_child(lambda: watch_once(box))
    assert not (box.state / "logs/errors.log").exists()
    assert states(call)["busy"] == "running"
    for command in READERS:
        call(*command)
    return [call(*command, code=None) for command in WRITERS]


def test_damage_stops_no_command_and_loses_no_record(box, call, saved):
    (record,) = (box.state / "workers").iterdir()
    for spoil in (
        lambda data: data[: len(data) // 2],
        lambda data: random.Random(data).randbytes(300),
        of_wrong_shape,
    ):
        restore(box.state, {file: spoil(data) for file, data in saved.items()})
        failed = [done for done in use_everything(box, call) if done.returncode]
        assert [done.args[0] for done in failed] == ["rename"], failed
        assert spoil(saved[record]) in contents(box.state).values()


def test_what_a_newer_veery_wrote_stays_as_it_is(box, call, saved):
    newer = {
        file: json.dumps({"version": 99, "new": str(file)}).encode()
        for file in saved
        if file.suffix in (".json", ".state") and ".v1." not in file.name
    }
    assert len(newer) >= 10
    restore(box.state, saved | newer)
    refusals = [done.stderr for done in use_everything(box, call)]
    for command in (["clean", "--all"], ["workflow", "clear"], ["setup", "--remove", "--yes"]):
        call(*command, code=None)
    assert all("newer veery" in said for said in refusals), refusals
    assert {file: contents(box.state).get(file) for file in newer} == newer
