"""Dialogs that Claude Code draws late, or leaves out of its transcript."""

import sys

import pytest

from tests.support.sandbox import until
from tests.support.standin import StandIn, user
from veery.fleet.scan import scan_fleet

RULE = "─" * 40
QUESTION = f"""{RULE}   │
  Ask · Choice      │ 2 files changed
                    │ tax.py
  Which colour?     │
    1. Teal         │
  ❯ 2. Ochre        │"""
PERMISSION = f"""{RULE}
 Bash command
{"╌" * 40}
 npm test
{"╌" * 40}
 Do you want to proceed?
 ❯ 1. Yes
   2. No"""
MENU = f"""❯ /model
{"▔" * 40}
  Select model
  Your pick is the default.
  ❯ 1. Opus"""
READ_ALOUD = """you: /model
Select model
1. Opus
Select with numbers [1-1]."""
ASKED = "Bash command npm test Do you want to proceed?"

# Arrows work at once. Enter counts only 0.2 s after the first of them, and then ends the dialog.
DEAF = r"""
import os, sys, time, tty
tty.setraw(0)
at, moved = 0, None
while True:
    rows = [f" {'❯' if n == at else ' '} {n + 1}. {text}" for n, text in enumerate(["Yes", "No"])]
    print("\x1b[H\x1b[2J Do you want to proceed?", *rows, sep="\r\n", flush=True)
    if os.read(0, 3) != b"\r":
        at, moved = 1 - at, moved or time.monotonic()
    elif moved and time.monotonic() - moved > 0.2:
        print(f"\x1b[H\x1b[2Jchose {at + 1}", flush=True)
        time.sleep(600)
"""


@pytest.mark.parametrize(
    ("waiting_for", "screen", "reason", "detail"),
    [
        ("input needed", QUESTION, "question", "Ask · Choice Which colour?"),
        ("permission prompt", PERMISSION, "permission", ASKED),
        ("permission prompt", "no dialog", "permission", "permission prompt"),
        (None, PERMISSION, "permission", ASKED),
        ("dialog open", MENU, "dialog", "Select model"),
        ("dialog open", READ_ALOUD, "dialog", "Select model"),
        ("dialog open", "no dialog", "dialog", "dialog open"),
    ],
)
def test_the_screen_has_the_words_of_a_call_that_the_transcript_lacks(
    box, waiting_for, screen, reason, detail
):
    pane = box.pane("sh", "-c", 'printf "%s\\nend" "$0"; exec sleep 600', screen)
    until(lambda: box.screen(pane).endswith("end"), "the screen")
    agent = StandIn(box, pane=pane).write(user("Add sales tax"))
    agent.presence("waiting" if waiting_for else None, waiting_for)
    (found,) = scan_fleet().agents
    assert (found.state, found.reason, found.detail) == ("waiting_for_input", reason, detail)
    assert ("What for is from the screen" in found.rule) == (screen != "no dialog")


def test_an_answer_outwaits_a_dialog_that_is_drawn_long_after_it_was_announced(box, call):
    pane = box.pane(sys.executable, "-S", "-c", DEAF)
    until(lambda: "Yes" in box.screen(pane), "the dialog")
    StandIn(box, "tax", pane=pane).asking().presence("waiting", "permission prompt", ago=5)
    assert "Yes" in call("answer", "tax", "allow").stdout
    assert box.screen(pane) == "chose 1"
