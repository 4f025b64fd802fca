import json
import os

import pytest

from tests.support.standin import StandIn, spool
from veery.fleet.scan import scan_fleet
from veery.store import hook_records, journal
from veery.store import spool as store
from veery.system import files, paths


def journaled():
    return [event.name for event, _ in journal.after()]


def spooled(box):
    return list((box.state / "spool").iterdir())


def test_prompts_and_file_contents_do_not_stay_on_disk(box):
    agent, secret = StandIn(box), "x" * 300 + " SECRET " + "y" * 300_000
    agent.hook("UserPromptSubmit", prompt=secret)
    agent.hook("PostToolUse", tool_name="Write", tool_input={"file_path": "a", "content": secret})
    scan_fleet()
    assert journaled() == ["UserPromptSubmit", "PostToolUse"]
    stored = [file for file in box.state.rglob("*") if file.is_file()]
    assert not any(b"SECRET" in file.read_bytes() for file in stored)
    assert {file.stat().st_mode & 0o777 for file in stored} == {0o600}


@pytest.mark.parametrize("payload", [b"", b"{broken", b"[1]", b"\xff\xfe\x00", b"{}", b"[" * 10**5])
def test_a_malformed_payload_is_set_aside_and_harms_nobody(box, payload):
    agent = StandIn(box)
    spool(box, payload, agent.pid)
    agent.hook("UserPromptSubmit")
    assert [a.state for a in scan_fleet().agents] == ["running"]
    (note,) = store.REJECTED.load_all(print).values()
    assert note["error"]
    assert spooled(box) == []


def test_a_file_is_left_alone_while_its_hook_writes(box):
    agent = StandIn(box)
    file = spool(box, b'{"hook_event_name": "Sto', agent.pid, writer=os.getpid())
    assert scan_fleet().agents == ()
    with file.open("ab") as out:
        out.write(b'p"}')
    assert [a.reason for a in scan_fleet().agents] == ["done"]


@pytest.mark.parametrize(
    ("module", "step"), [(journal, "append"), (hook_records.FORMAT, "save"), (store, "remove")]
)
def test_a_failure_at_any_step_loses_and_repeats_nothing(box, monkeypatch, module, step):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    StandIn(box).hook("UserPromptSubmit").hook("Stop")
    with monkeypatch.context() as patched:
        patched.setattr(module, step, full)
        fleet = scan_fleet()
    assert [a.reason for a in fleet.agents] == ["done"]
    assert "No space left" in fleet.warnings[0]
    assert [a.reason for a in scan_fleet().agents] == ["done"]
    assert journaled() == ["UserPromptSubmit", "Stop"]
    assert spooled(box) == []


def test_a_reader_that_cannot_lock_folds_in_memory(box):
    StandIn(box).hook("UserPromptSubmit")
    with files.lock(paths.state("locks", "fold")):
        assert [a.state for a in scan_fleet().agents] == ["running"]
    assert len(spooled(box)) == 1


def test_a_backlog_is_folded_page_by_page(box, monkeypatch):
    monkeypatch.setattr(store, "PAGE", 2)
    agent, names = StandIn(box), [f"E{number}" for number in range(5)]
    for name in names:
        agent.hook(name)
    scan_fleet()
    assert (journaled(), spooled(box)) == (names, [])


def test_a_newer_record_is_never_rewritten(box):
    agent = StandIn(box).hook("UserPromptSubmit")
    scan_fleet()
    (file,) = (box.state / "agents").iterdir()
    file.write_text(newer := json.dumps({"version": 99}))
    agent.hook("Stop")
    assert "newer veery" in scan_fleet().warnings[0]
    assert file.read_text() == newer


def test_the_journal_is_capped_and_a_cursor_survives(box, monkeypatch):
    monkeypatch.setattr(journal, "SEGMENT_SIZE", 1)
    agent = StandIn(box)
    for number in range(7):
        agent.hook(f"E{number}")
        scan_fleet()
    assert journaled() == ["E3", "E4", "E5", "E6"]
    cursor = [cursor for _, cursor in journal.after()][1]
    assert [event.name for event, _ in journal.after(cursor)] == ["E5", "E6"]


def test_the_debug_log_is_made_only_when_asked_for(box, monkeypatch):
    agent = StandIn(box, session="work").hook("UserPromptSubmit")
    scan_fleet()
    assert not (box.state / "logs").exists()
    monkeypatch.setenv("VEERY_DEBUG", "1")
    agent.hook("Stop")
    spool(box, b"{", agent.pid)
    scan_fleet()
    error, event = (box.state / "logs/hooks.log").read_text().splitlines()
    assert "error: set aside" in error
    assert event.partition(" ")[2] == (
        f"claude Stop session_id={agent.session_id} pane=%0 tmux_session=work"
        " verdict=idle/done roll_up=idle"
    )
