import json
import shlex

import pytest

from veery.agents.claude import driver, program
from veery.agents.claude.dialogs import DIALOGS
from veery.agents.claude.driver import DRIVER
from veery.agents.common.prompts import digest
from veery.agents.protocols.driver import Receipt, ScreenView, SentPrompt
from veery.model.states import Reason
from veery.model.worker import Conversation

RULE = "\x1b[38;5;244m" + "─" * 60


def box_with(*rows):
    return "\n".join(["❯ 1. an earlier prompt", RULE, *rows, RULE, "  ? for shortcuts"])


@pytest.mark.parametrize(
    ("rows", "draft"),
    [
        (["\x1b[39m❯\xa0\x1b[7m"], ""),
        (["> "], ""),
        (["❯\xa0\x1b[7mr\x1b[0;2mun the tests"], ""),
        (['❯ Try "fix the build"'], ""),
        (["❯\xa0\x1b[7mr\x1b[0m"], "r"),
        (["❯\xa0\x1b[38;5;2mgreen \x1b[38;2;2;2;2mgrey"], "green grey"),
        (["❯\xa0/co\x1b[7mm\x1b[0;2mpact"], "/com"),
        (["❯", "  ❯ 1. Yes"], "❯ 1. Yes"),
        (["!\xa0"], "!"),
    ],
)
def test_drafts_and_hints(rows, draft):
    assert DRIVER.view(box_with(*rows)) == ScreenView(draft=draft)


@pytest.mark.parametrize("top", [["an answer", "─── ↑ 9 more ───"], []])
def test_a_draft_whose_start_is_out_of_view(top):
    assert DRIVER.view("\n".join([*top, "  the end", RULE, "  manual mode"])).draft == "…the end"
    assert DRIVER.view("\n".join(["  an answer", RULE, " ❯ 1. Yes", "   2. No"])).draft is None


@pytest.mark.parametrize(
    ("rows", "options", "selected", "allowing"),
    [
        (
            [" Trust?", "", " ❯ No, exit", "   Yes, I trust", " enter"],
            ("No, exit", "Yes, I trust"),
            0,
            1,
        ),
        ([" 1. a step", " 2. another", "   1. Yes", " ❯ 2. No"], ("Yes", "No"), 1, 0),
        ([" ❯ 1. Yes, auto", "   2. Yes, manually"], ("Yes, auto", "Yes, manually"), 0, 1),
        ([" ❯ 1. Yes, all  │ a.py", "   2. Yes       │ manual"], ("Yes, all", "Yes"), 0, 1),
        (["  ❯ 1. Teal", "       bluish", "    2. Ochre"], ("Teal", "Ochre"), 0, None),
        (["❯ 1. an earlier prompt", "  2. of two lines"], (), None, None),
    ],
)
def test_menus(rows, options, selected, allowing):
    view = DRIVER.view("\n".join([RULE, *rows]))
    assert view == ScreenView(None, options, selected)
    page = DIALOGS.page("", view)
    assert DIALOGS.allowing(page, Reason.PERMISSION) == (None if allowing is None else allowing + 1)


@pytest.mark.parametrize(
    ("command", "interactive", "resumed"),
    [
        ("claude", True, "claude --resume ID"),
        ("/opt/claude --model opus 'fix it'", True, "/opt/claude --resume ID --model opus"),
        ("claude --verbose 'fix it' -c", True, "claude --resume ID --verbose"),
        ("claude -r OLD --fork-session --add-dir a b", True, "claude --resume ID --add-dir a b"),
        ("claude --session-id=OLD --agent mcp -- -p", True, "claude --resume ID --agent mcp"),
        ("env A=1 claude hello", True, "env A=1 claude --resume ID"),
        ("npx @anthropic-ai/claude-code@2", True, "npx @anthropic-ai/claude-code@2 --resume ID"),
        ("claude --debug -p hello", False, "claude --resume ID --debug -p hello"),
        ("claude mcp list", False, "claude --resume ID mcp list"),
    ],
)
def test_command_lines(command, interactive, resumed):
    words = shlex.split(command)
    assert (DRIVER.starts(words), DRIVER.is_interactive(words)) == (True, interactive)
    assert shlex.join(program.resume_command(words, "ID")) == resumed


def test_a_command_that_only_mentions_it():
    assert not any(map(DRIVER.starts, (["man", "claude"], ["env", "A=/claude", "sh"])))


def prompt(second, text):
    stamp = f"1970-01-01T00:00:{second}Z"
    return {"type": "user", "timestamp": stamp, "message": {"content": text}}


def queue(second, operation, text=None):
    return prompt(second, "") | {"type": "queue-operation", "operation": operation, "content": text}


@pytest.mark.parametrize(
    ("entries", "receipt"),
    [
        ([prompt(21, "go    on")], Receipt.DELIVERED),
        ([prompt(21, '\n<pasted_content id="a1">\ngo on\n</pasted_content id="a1">')], "delivered"),
        ([prompt(19, "go on")], None),
        ([prompt(21, "go"), prompt(22, "a draft go on")], None),
        ([queue(21, "enqueue", "go on"), queue(22, "dequeue")], Receipt.QUEUED),
        ([queue(21, "enqueue", "go on"), queue(22, "remove", "go on")], Receipt.DELIVERED),
        ([queue(21, "enqueue", "go on"), prompt(23, "go on")], Receipt.DELIVERED),
    ],
)
def test_only_this_whole_text_after_the_send_is_a_receipt(box, entries, receipt):
    transcript = box.home / "talk.jsonl"
    transcript.write_text("".join(json.dumps(entry) + "\n" for entry in entries) + '{"half')
    taken = driver._transcript_receipt(str(transcript), SentPrompt(20, digest("go\ton"), "id"))
    assert (taken and taken.receipt) == receipt


def test_a_transcript_without_a_message_is_not_resumed(tmp_path):
    (file := tmp_path / "id.jsonl").write_text('{"type":"permission-mode"}\n')
    held = Conversation("claude", "id", str(file), "", "agent")
    assert DRIVER.resume(["claude"], held) is None
    file.write_text('{"type":"user","message":{"content":"Add tax"}}\n')
    assert DRIVER.resume(["claude"], held).command == ["claude", "--resume", "id"]
