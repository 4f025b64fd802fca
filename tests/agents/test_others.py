"""Reading the programs other than Claude Code, in situations that are slow to bring about."""

import json
import os
import shutil
import sys
import time
from unittest import mock

import pytest

from tests.support.sandbox import until
from tests.support.standin import replace, stamp
from veery.agents import PROGRAMS
from veery.agents.codex import display as codex_display
from veery.agents.common.logs import Log, claim
from veery.agents.common.reader import Unmatched, match_conversations
from veery.agents.protocols.driver import driver_for
from veery.fleet.scan import scan_fleet
from veery.fleet.verdict import judge
from veery.model.evidence import Claim, Life, Source
from veery.model.states import Reason, State
from veery.model.worker import Conversation
from veery.system import programs
from veery.system.tmux import Tmux, socket_path
from veery.workers.keyboard import Keyboard

THREAD = "01a2adb1-6679-7d42-9c9a-04fbd909a71a"  # made on 25 December 2026


def pose(box, name, title, screen=""):
    """A process of that name in a pane, which displays this."""
    (box.bin / name).symlink_to(shutil.which("cat"))
    pane = box.pane("sh", "-c", f'printf "%s\\033]2;%s\\007" "$1" "$0"; exec {name}', title, screen)
    until(lambda: box.tmux("display", "-p", "-t", pane, "#{pane_title}") == title, "its title")
    return until(lambda: scan_fleet().agents, f"{name} in {pane}")


LATE_BOX = """
import os, sys, tty
tty.setcbreak(0)
text = b""
while True:
    os.write(1, b"\\033[H\\033[K > " + text)
    with open(sys.argv[1], "ab") as heard:
        heard.write(keys := os.read(0, 1000))
    os.write(1, b"\\033[?2004h")
    text = b"" if keys == b"\\x7f" else keys
"""


def test_gemini_gets_a_prompt_only_once_it_would_take_it_as_a_paste(box):
    (box.bin / "gemini").symlink_to(os.path.realpath(sys.executable))
    (box.home / "box.py").write_text(LATE_BOX)
    box.pane("gemini", box.home / "box.py", heard := box.home / "heard")
    (agent,) = until(lambda: [a for a in scan_fleet().agents if a.state is State.IDLE], "its box")
    Keyboard(agent).paste_prompt("Go! rm x")
    until(lambda: b"rm x" in heard.read_bytes(), "the prompt")
    assert heard.read_bytes().endswith(b"\x7f\x1b[200~Go! rm x\x1b[201~")


def test_programs_that_do_not_run_are_not_imported(box):
    box.pane("sleep", "600")
    code = "import sys; from veery.fleet.scan import scan_fleet; scan_fleet(); print(*sys.modules)"
    loaded = box.run(sys.executable, "-c", code).stdout
    assert "veery.agents.claude.reader" in loaded
    assert not [
        name for name in ("codex", "gemini", "opencode", "copilot", "sqlite") if name in loaded
    ]
    shared = {name.rpartition(".")[2] for name in loaded.split() if "agents.common." in name}
    assert shared == {"logs", "payloads", "program"}


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_a_strange_format_is_unknown_and_diagnosed(box, call, name):
    title, screen, path = {
        "codex": (
            f"Ready | {THREAD[:29]}...",
            "",
            f".codex/sessions/2026/12/25/rollout-{THREAD}.jsonl",
        ),
        "gemini": ("◇  Ready (home)", " > ", ".gemini/tmp/home/chats/session-1.jsonl"),
        "opencode": ("OC | Tax", "┃\n┃\n┃\n╹▀▀", ".local/share/opencode/opencode.db"),
    }[name]
    pose(box, name, title, screen)
    (file := box.home / path).parent.mkdir(parents=True)
    time.sleep(0.02)  # file times lag by a clock tick
    file.write_text('{"format": "from the future"}\n' * 20)
    (box.home / ".gemini").mkdir(exist_ok=True)
    (box.home / ".gemini/projects.json").write_text(
        json.dumps({"projects": {str(box.home): "home"}})
    )
    (agent,) = scan_fleet().agents
    assert (agent.program, agent.state, agent.certain) == (name, State.UNKNOWN, False)
    assert f"cannot understand {file}" in call("diagnose").stdout


def test_a_gemini_transcript_that_another_gemini_has_deleted_goes_on_without_its_header(box):
    pose(box, "gemini", "◇  Ready (home)", " > ")
    time.sleep(0.02)  # file times lag by a clock tick
    file = box.home / ".gemini/tmp/home/chats/session-2026-12-25T16-42-3d4d515d.jsonl"
    messages = [("user", "Add tax"), ("info", "Request cancelled.")]
    rows = [{"id": t, "timestamp": stamp(), "type": t, "content": text} for t, text in messages]
    again = [{"text": "<session_context>…"}, {"text": "Add tax"}]  # as Gemini 0.57 has it
    rows.append({"id": "again", "timestamp": stamp(), "type": "user", "content": again})
    replace(file, "".join(f"{json.dumps(row)}\n" for row in rows))
    replace(box.home / ".gemini/projects.json", json.dumps({"projects": {str(box.home): "home"}}))
    fleet = scan_fleet()
    (agent,) = fleet.agents
    assert (agent.reason, agent.task, fleet.warnings) == (Reason.INTERRUPTED, "Add tax", ())
    held = Conversation("gemini", "3d4d515d-1", str(file), "", agent.id)
    assert driver_for("gemini").resume(["gemini"], held) is None


def test_the_empty_file_of_a_gemini_that_resumes_is_not_taken_for_its_conversation(box):
    header, chats = {"sessionId": "3d4d515d-1"}, box.home / ".gemini/tmp/home/chats"
    real, empty = (chats / f"session-2026-12-25T16-{at}-3d4d515d.jsonl" for at in (42, 59))
    prompt = {"id": "1", "timestamp": stamp(), "type": "user", "content": "Add tax"}
    replace(real, f"{json.dumps(header)}\n{json.dumps(prompt)}\n")
    replace(box.home / ".gemini/projects.json", json.dumps({"projects": {str(box.home): "home"}}))
    pose(box, "gemini", "◇  Ready (home)", " > ")
    time.sleep(0.02)  # file times lag by a clock tick
    replace(empty, f"{json.dumps(header)}\n")
    (agent,) = scan_fleet().agents
    assert (agent.transcript, agent.task) == (str(real), "Add tax")
    empty.unlink()
    held = Conversation("gemini", "3d4d515d-1", str(empty), "", agent.id)
    assert driver_for("gemini").resume(["gemini"], held).command[1:] == ["--resume", "3d4d515d-1"]


@pytest.mark.parametrize(
    ("later", "state", "detail"),
    [("", State.ERROR, "Out of credit"), (" > Again\n\n✦ Done.\n\n", State.IDLE, "")],
)
def test_geminis_failure_is_read_off_its_screen_without_a_transcript(box, later, state, detail):
    failed = ' > Add tax\n\n✕ [API Error: {"error":{"message":"Out of\n  credit"}}]\n\n'
    (agent,) = pose(box, "gemini", "◇  Ready (home)", f"{failed}{later} > ")
    assert (agent.state, agent.detail) == (state, detail)


@pytest.mark.parametrize(("above", "state"), [("", State.IDLE), ("› Add tax\n\n", State.RUNNING)])
def test_codexs_spinner_is_no_work_before_the_first_prompt(above, state):
    screen = f">_ OpenAI Codex\n\n{above}› Ask Codex to do anything\n\n  default · ~/shop\n"
    assert codex_display.claim("⠋ shop", screen).state is state


def test_all_screens_of_a_server_come_in_one_call_although_a_pane_has_closed(box, monkeypatch):
    panes = [box.pane("sh", "-c", f"echo screen {n}; exec sleep 600") for n in range(3)]
    until(lambda: all("screen" in box.screen(pane) for pane in panes))
    box.tmux("kill-pane", "-t", panes[1])
    monkeypatch.setattr(programs, "run", run := mock.Mock(wraps=programs.run))
    shown = Tmux(socket_path()).screens(panes * 400)
    assert [shown[pane].strip() for pane in panes] == ["screen 0", "", "screen 2"]
    assert run.call_count == 1


def test_the_screen_tells_two_conversations_in_one_folder_apart():
    def done(id, opened_at, words):
        return Log(id, opened_at=opened_at, claim=claim(State.IDLE, 50, ""), recent_texts=(words,))

    logs = [(done("a", 3, "The **tax** is in."), False), (done("b", 4, "Tests pass."), False)]
    agents = [
        Unmatched(1, 1, "✦ Tests\n pass.", State.IDLE, logs),
        Unmatched(2, 2, "✦ The tax is in.", State.IDLE, logs),
        Unmatched(3, 2, "", State.IDLE, logs),
    ]
    assert {pid: log.session_id for pid, log in match_conversations(agents).items()} == {
        1: "b",
        2: "a",
    }


ASKED = Claim(Source.HOOKS, State.WAITING, 100, Reason.PERMISSION, "Bash: make", call="1")
STOPPED = Claim(Source.HOOKS, State.IDLE, 100, Reason.DONE, final=True)
WORKING = Claim(Source.TRANSCRIPT, State.RUNNING, 100)


@pytest.mark.parametrize(
    ("shown", "told", "now", "expected"),
    [
        (State.RUNNING, ASKED, 110, (State.RUNNING, None, True)),  # approved, which no hook tells
        (State.WAITING, ASKED, 110, (State.WAITING, Reason.PERMISSION, True)),
        (State.RUNNING, STOPPED, 101, (State.IDLE, Reason.DONE, True)),  # not yet redrawn
        (State.RUNNING, STOPPED, 110, (State.RUNNING, None, True)),
        (State.ERROR, WORKING, 101, (State.ERROR, None, True)),
        (State.ERROR, WORKING, 100.1, (State.RUNNING, None, True)),  # the next turn has begun
        (State.IDLE, WORKING, 101, (State.RUNNING, None, True)),
        (State.IDLE, WORKING, 110, (State.IDLE, Reason.INTERRUPTED, False)),
    ],
)
def test_a_display_against_dated_evidence(shown, told, now, expected):
    verdict = judge(Life.ALIVE, [told, Claim(Source.DISPLAY, shown, 100)], now, 900)
    assert (verdict.state, verdict.reason, verdict.certain) == expected


def test_the_next_dialog_of_one_call_is_another_dialog():
    def at(command):
        shown = Claim(Source.DISPLAY, State.WAITING, 100, Reason.PERMISSION, command)
        return judge(Life.ALIVE, [ASKED, shown], 110, 900)

    assert (at("make").detail, at("rm x").detail) == ("Bash: make", "rm x")
    assert at("make").call != at("rm x").call


@pytest.mark.parametrize(
    ("command", "interactive"),
    [
        ("codex -m exec fix", True),
        ("npx @openai/codex@latest resume --last", True),
        ("codex --oss exec fix", False),
        ("codex app-server", False),
        ("gemini -y -i fix", True),
        ("gemini --prompt=fix", False),
        ("gemini mcp list", False),
        ("opencode --continue", True),
        ("opencode run fix", False),
        ("opencode --standalone shop", True),
        ("opencode service stop", False),
        ("npx @github/copilot --yolo -i fix", True),
        ("copilot -s -p fix", False),
    ],
)
def test_command_lines(command, interactive):
    words = command.split()
    (driver,) = [d for d in map(driver_for, PROGRAMS) if d.starts(words)]
    assert driver.is_interactive(words) is interactive


def test_a_resumed_codex_keeps_its_options_and_its_folder_but_not_its_prompt(box):
    held = Conversation("codex", THREAD, __file__, "/moved", "")
    launch = driver_for("codex").resume(["codex", "-m", "big", "--search", "Fix it"], held)
    assert launch == (
        ["codex", "resume", THREAD, "-m", "big", "--search"],
        {"CODEX_HOME": "/moved"},
    )


@pytest.mark.parametrize(
    ("name", "says", "options"),
    [
        ("codex", "codex-cli 0.153.4", []),
        ("codex", "codex-cli 0.177.3", ["--no-daemon"]),
        ("codex", "no idea", ["--no-daemon"]),
        ("opencode", "1.19.5", []),
        ("opencode", "opencode v2.2.5", ["--standalone"]),
    ],
)
def test_a_workers_options_are_those_of_the_installed_version(box, name, says, options):
    (box.bin / name).write_text(f"#!/bin/sh\necho {says}\n")
    (box.bin / name).chmod(0o755)
    assert list(driver_for(name).start_command(box.env)) == [name, *options]
