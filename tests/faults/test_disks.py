"""A disk that is full or read-only, and files that the user may not read or write."""

import json
import os

import pytest

from tests.support.faults import (
    NOBODY,
    READERS,
    SETTINGS,
    WRITERS,
    Disk,
    contents,
    in_child,
    states,
    user_settings,
)
from tests.support.sandbox import require, until
from veery.store import journal


@pytest.mark.parametrize(
    ("fault", "cause"), [(Disk.full, "No space left"), (Disk.read_only, "ead-only")]
)
def test_reading_goes_on_and_writing_says_why_not(box, call, busy, fault, cause):
    with Disk(box, box.home) as disk:
        records = contents(box.state / "workers")
        with fault(disk):
            assert states(call) == {"busy": "running", "job": "stopped"}
            for command in READERS:
                call(*command)
            for command in (*WRITERS, ["spawn", "new", "--worktree", "--", "true"]):
                said = call(*command, code=None).stderr
                assert cause in said and str(box.home) in said, (command, said)
        assert contents(box.state / "workers") == records
        assert (box.home / ".claude/settings.json").read_bytes() == SETTINGS
        for command in WRITERS:
            call(*command)
        assert len(list(journal.after())) == 3
        assert not list(box.home.rglob("*.tmp")) + list(box.home.rglob("*.damaged-*"))


def test_settings_that_are_written_in_place_survive_a_full_disk(box, call, crew):
    settings = user_settings(box)
    settings.write_text(before := json.dumps({"model": "opus", "note": "x" * 4000}, indent=2))
    with Disk(box, settings.parent) as disk:
        os.link(settings, settings.with_name("dotfile"))
        with disk.full():
            assert "No space left" in call("setup", "--yes", code=1).stderr
        assert settings.read_text() == before


def test_an_exit_on_a_full_disk_is_recorded_once_there_is_room(box, call, crew):
    os.mkfifo(go := box.root / "go")
    with Disk(box, box.state) as disk:
        crew.spawn("job", script=f"read x <{go}; seq 5000; exit 3")
        crew.spawn("hog")
        with disk.full():
            call("kill", "hog")
            assert crew.entry("hog")["pid"] is None
            go.write_text("\n")
            assert crew.stopped("job")["state"] == "stopped"
        until(lambda: crew.entry("job")["worker"]["exit_code"] == 3)


def test_files_that_are_not_the_users_to_read_or_write(box, call, busy):
    if os.getuid() == 0:
        can_become = box.run("chown", NOBODY, box.root / "tmp", code=None).returncode == 0
        require(can_become, "this namespace has no user but root")
    for command in (*WRITERS, *READERS):  # which also loads their code, wherever that is
        call(*command)
    paths = [*box.state.rglob("*"), *(box.home / ".claude").rglob("*"), box.state]
    before = contents(box.state / "workers") | contents(box.home / ".claude")

    def visit():
        if os.getuid() == 0:
            for path in (box.root, *box.root.rglob("*")):
                os.lchown(path, NOBODY, NOBODY)
            os.setuid(NOBODY)
        for path in paths:
            mode = path.stat().st_mode
            path.chmod(0)
            assert states(call).get("busy", "unknown") in ("running", "unknown"), path
            path.chmod(mode)
        (box.home / ".claude/settings.json").chmod(0o400)
        assert "read-only" in call("setup", "--yes", "--remove", code=1).stderr

    in_child(visit)
    assert contents(box.state / "workers") | contents(box.home / ".claude") == before
