"""Typing into plain programs. Agents' receipts, dialogs and drafts are in tests/live."""

import json
import os
import signal

import pytest

from tests.support.sandbox import until
from tests.support.workers import BRACKETS
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import resolve
from veery.model.errors import TimedOut, VeeryError
from veery.workers import keyboard

TEXTS = [
    "-n x",
    "--",
    "ends;",
    r"ends\;",
    "Enter",
    "C-c",
    "#{pid} $(x)",
    "é 日本 🎉\ttab",
    "a\n\n b",
]


def test_text_arrives_once_and_whole(box, crew, call):
    got = crew.recorder("w")
    big = "".join(f"line {number} é\n" for number in range(17_000)) + "x" * 9000
    for text in TEXTS:
        assert call("send", "w", *["--"] * (text == "--"), text).stdout == "sent\n"
    call("send", "w", "-", input=big + "\n")
    wanted = "".join(f"{text}\r" for text in [*TEXTS, big]).encode()
    until(lambda: len(got()) >= len(wanted), "all of the text")
    assert got() == wanted
    assert box.tmux("list-buffers") == ""


def test_control_characters_cannot_close_the_brackets(crew, call):
    got = crew.recorder("w", asks_for=BRACKETS)
    call("send", "w", "a\x1b[201~\x03b\r\nc\x7f\x9b")
    until(lambda: got().endswith(b"\r"), "Enter")
    assert got() == b"\x1b[200~ab\nc\x1b[201~\r"
    assert "no text" in call("send", "w", "\x03\n", code=2).stderr


def test_copy_mode_synchronized_panes_and_input_off(box, crew, call):
    got = crew.recorder("w", asks_for=BRACKETS)
    pane, sibling = crew.entry("w")["tmux"]["pane"], box.home / "sibling"
    other = box.tmux("split-window", "-dP", "-F", "#{pane_id}", "-t", pane, f"cat >{sibling}")
    box.tmux("set", "-w", "-t", pane, "synchronize-panes", "on", ";", "copy-mode", "-t", pane)
    call("send", "w", "hello")
    until(lambda: got() == b"\x1b[200~hello\x1b[201~\r", "the text in its brackets")
    assert box.tmux("show", "-pq", "-t", pane, "synchronize-panes") == ""

    box.tmux("select-pane", "-d", "-t", pane)
    assert "switched off" in call("send", "w", "lost", code=1).stderr
    box.tmux("send-keys", "-t", other, "first", "Enter")
    until(lambda: sibling.exists() and sibling.read_text(), "the sibling's first line")
    assert sibling.read_text() == "first\n"
    call("kill", "w")
    assert crew.panes() == [other]


def test_a_program_in_line_mode(box, crew, call):
    file = box.home / "got"
    crew.spawn("w", "--tmux", script=f"exec cat >{file}")
    assert "line mode" in call("send", "w", "short\n" + "é" * 2048, code=1).stderr
    text = "\n".join(["x" * keyboard.MAX_LINE_BYTES] * 20)
    call("send", "w", text)
    until(lambda: file.exists() and file.stat().st_size > len(text), "the lines")
    assert file.read_text() == text + "\n"


def test_a_dead_pane_and_a_background_worker(box, crew, call):
    crew.spawn("quiet")
    for command in (["send", "quiet", "x"], ["attach", "quiet"]):
        assert "background worker" in call(*command, code=1).stderr
    assert "no agent" in call("reply", "quiet", code=1).stderr

    pid = crew.spawn("w", "--tmux")["pid"]
    typist = keyboard.Keyboard(resolve(scan_fleet(), "w"))
    typist._pane_state = list  # as if it died just after the check
    os.kill(pid, signal.SIGKILL)
    until(lambda: crew.panes("#{pane_dead}") == ["1"], "a dead pane")
    with pytest.raises(VeeryError, match="has stopped"):
        typist.paste("this would crash the server")
    with pytest.raises(VeeryError, match="has stopped"):
        typist.press(["Enter"])
    assert "respawn" in call("send", "w", "x", code=1).stderr
    assert (crew.panes("#{pane_dead}"), box.tmux("list-buffers")) == (["1"], "")


def test_keys_for_a_pane_that_has_closed_reach_no_other(box, crew, call):
    crew.recorder("w")
    got = crew.recorder("other")
    agent = resolve(scan_fleet(), "w")
    box.tmux("kill-pane", "-t", agent.tmux.pane)
    typist = keyboard.Keyboard(agent)
    for typing, what in ((typist.paste, "stray"), (typist.press, ["x"])):
        with pytest.raises(VeeryError, match="has stopped"):
            typing(what)
    call("send", "other", "end")
    until(lambda: got().endswith(b"end\r"), "the next text")
    assert got() == b"end\r"


def test_a_stalled_server_is_a_timeout_and_nothing_is_sent_twice(box, crew, call, monkeypatch):
    got = crew.recorder("w")
    typist, server = keyboard.Keyboard(resolve(scan_fleet(), "w")), int(crew.panes("#{pid}")[0])
    os.kill(server, signal.SIGSTOP)
    with monkeypatch.context() as patch, pytest.raises(TimedOut):
        patch.setattr(keyboard, "_TIMEOUT_S", 0.2)
        typist.paste("once")
    os.kill(server, signal.SIGCONT)
    call("send", "w", "end")
    until(lambda: got().endswith(b"end\r"), "the next text")
    assert got() in (b"end\r", b"onceend\r")


def test_interrupt_is_ctrl_c(crew, call, mode):
    script = "trap 'echo caught; exit 5' INT; echo '> '; while :; do sleep 0.05; done"
    crew.spawn("w", *mode, "--ready-wait", script=script)
    call("interrupt", "w")
    assert crew.stopped("w")["worker"]["exit_code"] == 5
    assert "caught" in crew.logs("w")


def test_waiting_for_several(crew, call):
    crew.spawn("slow")
    crew.finished("good")
    crew.finished("bad", script="exit 1")
    assert call("wait", "slow", "good", "--any").stdout == "good: done (exit 0)\n"
    call("wait", "good", "bad", code=1)
    late = call("wait", "slow", "good", "--timeout", 0.1, "--json", code=124)
    assert [entry["outcome"] for entry in json.loads(late.stdout)["agents"]] == ["pending", "done"]
    call("wait", "slow", "--for", "running")
    call("wait", "bad", "--for", "stopped")
    call("wait", "good", "--for", "idle", code=1)


def test_attach_from_outside_from_inside_and_from_a_popup(box, crew):
    mine = box.pane("sleep 600")
    first, second = (crew.spawn(name, "--tmux")["tmux"]["pane"] for name in ("first", "second"))
    assert "needs a terminal" in crew.call("attach", "first", code=1).stderr

    def shown():
        return box.tmux("list-clients", "-F", "#{pane_id}")

    box.tmux("-L", "outer", "new", "-d", "veery attach second")
    until(lambda: shown() == second, "a client on the second")
    box.tmux("switch-client", "-t", mine)
    box.pane("veery attach first")
    until(lambda: shown() == first, "the client on the first")
    box.tmux("display-popup", "-E", "veery attach second")
    until(lambda: shown() == second, "the client on the second")
