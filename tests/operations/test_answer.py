"""What an answer means, which option it picks, and what the waiting hook does with it."""

import os
import sys

import pytest

from tests.support.holding import Holding
from tests.support.sandbox import until
from tests.support.standin import StandIn, reply, tool_use, user
from veery.agents import role
from veery.agents.protocols.dialogs import Page, dialogs_for
from veery.fleet.scan import scan_fleet
from veery.model.answers import Answer, Pick, Question, check_form, parse
from veery.model.errors import UsageError
from veery.model.states import Reason
from veery.operations.answer_by_hook import held_dialog
from veery.operations.answer_by_keys import questions_left

FORM = (Question("Which?", ("Aa", "Bb")), Question("Which? And why?", ("Cc", "Dd"), multiple=True))


@pytest.mark.parametrize(
    ("choices", "text", "meant"),
    [
        (["Allow"], None, Answer("allow")),
        (["deny"], "2", Answer("deny", "2")),
        ([2], None, Answer(picks=(Pick((2,)),))),
        ([], "allow", Answer(picks=(Pick((), "allow"),))),
        (["3,1,3", "text=1,text=\n"], None, Answer(picks=(Pick((1, 3)), Pick((), "1,text=\n")))),
        (["2,text=a"], "b", Answer(picks=(Pick((2,), "a"), Pick((), "b")))),
    ],
)
def test_arguments(choices, text, meant):
    assert parse(choices, text) == meant
    assert all(parse([pick.argument()]).picks == (pick,) for pick in meant.picks)


@pytest.mark.parametrize(
    ("choices", "text", "cause"),
    [
        ([], None, "no answer"),
        (["allow"], "x", "no words"),
        (["deny"], " ", "empty"),
        (["text="], None, "empty"),
        *(
            ([word], None, "not an answer")
            for word in ("", "yes", "1,", "-1", "1text=a", "9" * 5000)
        ),
        (["deny", 1], None, "not an answer"),
        ([1], None, "takes 2 answers"),
        ([3, 1], None, "no option 3"),
        ([1, 0], None, "no option 0"),
        (["1,2", 1], None, "takes one"),
        (["1,text=a", 1], None, "takes one"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_answers_that_do_not_fit(choices, text, cause):
    with pytest.raises(UsageError, match=cause):
        check_form(parse(choices, text).picks, FORM)


@pytest.mark.parametrize(
    ("program", "reason", "heading", "options", "allowing", "can_deny"),
    [
        ("claude", "permission", "Proceed?", "Yes, and always allow|Yes|No", 2, True),
        ("claude", "permission", "Proceed?", "Yes, and don't ask again|No", None, True),
        ("claude", "plan", "Proceed?", "Yes, and use auto mode|Yes, manually approve", 2, True),
        ("claude", "question", "Sure?", "Yes|No", None, True),
        ("claude", "startup", "Trust?", "No, exit|Yes, I trust this folder", 2, True),
        ("claude", "startup", "Bypass Permissions mode", "No, exit|Yes, I accept", None, True),
        ("claude", "dialog", "Install the plugin?", "Yes|No", None, True),
        ("claude", "permission", "Make it so?", "Yes, set auto mode as my default|No", None, True),
        ("claude", "permission", "Detected a custom API key", "Yes|No", None, False),
        ("claude", "startup", "New MCP server found", "Use this MCP server|Continue", None, False),
        ("codex", "permission", "Run?", "Yes, proceed (y)|Yes, and don't ask again", 1, True),
        ("codex", "plan", "Implement?", "Yes, clear context|Yes, implement this plan", 2, True),
        ("codex", "startup", "Hooks need review", "Review hooks|Trust all and continue", 2, True),
        ("codex", "startup", "Update available", "Yes, update now|Skip", None, True),
        ("codex", "dialog", "Enable full access?", "Yes, continue anyway|Cancel", None, True),
        ("codex", "dialog", "enter/esc confirm", "Try new model|Use existing model", None, False),
        ("gemini", "plan", "Ready?", "Yes, automatically accept|Yes, manually accept", 2, True),
        ("gemini", "startup", "Trust?", "Trust parent folder (a)|Trust folder (auto)", 2, True),
        ("gemini", "startup", "Do you want to connect?", "Yes|No", None, True),
        ("opencode", "permission", "Shell", "Allow once|Allow always|Reject", 1, True),
        ("opencode", "permission", "Always allow", "Confirm|Cancel", None, True),
    ],
)
def test_what_allow_and_deny_may_answer(program, reason, heading, options, allowing, can_deny):
    dialogs, page = dialogs_for(program), Page(tuple(options.split("|")), above=(heading,))
    assert dialogs.allowing(page, Reason(reason)) == allowing
    assert dialogs.remembers_dismissal(page) is not can_deny


@pytest.mark.parametrize(
    ("above", "left"),
    [(["Which?"], FORM), (["Which? And", "why?"], FORM[1:]), (["And why? Which?"], FORM), ([], ())],
)
def test_the_page_tells_which_questions_are_left(above, left):
    assert questions_left(FORM, Page(above=tuple(above))) == left


@pytest.mark.parametrize(
    ("program", "rows", "field"),
    [
        ("claude", [" ❯ 1. Other", "   2. Type something else"], 2),
        ("claude", [" ❯ 1. Other", "   2. half a thought"], None),
        ("codex", ["› 1. Aa", "  2. None of the above", "enter | esc"], 2),
        ("codex", ["› 1. Aa", "  2. None of the above", "  › a note", "enter | esc"], None),
        ("gemini", ["╭", "│ ▲", "│ 3. Cc", "│ ● 4. Enter a custom value", "│ ▼", "╰"], 4),
        ("gemini", ["╭", "│ > Enter your response", "│ Esc", "╰"], 0),
        ("gemini", ["╭", "│ > half a thought", "│ Esc", "╰"], None),
    ],
)
def test_words_go_only_into_an_empty_field(program, rows, field):
    dialogs, screen = dialogs_for(program), "\n".join(rows)
    assert dialogs.field(dialogs.page(screen, role(program, "driver").view(screen))) == field


@pytest.mark.parametrize("shown", ["rm a", "rm a b"])
def test_the_screen_tells_which_of_two_dialogs_is_in_front(box, shown):
    standin = StandIn(box).write(user("Tidy up"), reply("At once.", "tool_use"))
    standin.write(*(tool_use(text, message="both", command=text) for text in ("rm a", "rm a b")))
    standin.presence("waiting", "permission prompt")
    (agent,) = scan_fleet().agents
    front = dialogs_for("claude").in_front(agent, Page(above=("Bash command", shown)))
    assert (front.detail, front.dialog_id == agent.dialog_id) == (f"Bash: {shown}", shown == "rm a")


def test_an_answer_that_the_pane_has_beaten_is_not_taken(box):
    standin = Holding(box).ask("Bash", command="make")
    dialog, channel = held_dialog(scan_fleet().agents[0]), dialogs_for("claude").channel
    assert channel.taken(dialog, Answer("deny")) is None
    standin.go_on(denied=True, by_hook=False)
    assert standin.decision() is None
    answers = (Answer("allow"), Answer("deny", "Why"), Answer("deny"))
    assert [channel.taken(dialog, answer) for answer in answers] == [False, False, True]


SLOW_MENU = """
import os, sys, time, tty
tty.setcbreak(0)
at, keys = 0, b""
def draw():
    labels = ("Allow once", "Allow for this session", "No")
    rows = [f"│ {'●' if n == at else ' '} {n + 1}. {label} │" for n, label in enumerate(labels)]
    os.write(1, "\\n".join(["\\033[H╭─╮", "│ Allow execution of ls? │", *rows, "╰─╯"]).encode())
draw()
while len(keys) < 6:  # it is behind until a second arrow has come
    keys += os.read(0, 3)
while (keys := keys or os.read(0, 3))[:1] != b"\\n":
    at, keys = (at + (1 if keys[2:3] == b"B" else -1)) % 3, keys[3:]
    draw()
    time.sleep(0.5)
print(at + 1, end="", file=open(sys.argv[1], "w"), flush=True)
print("\\033[2J\\033[H > ", flush=True)
time.sleep(600)
"""


def test_an_arrow_that_comes_late_does_not_change_the_answer(box, call):
    (box.bin / "gemini").symlink_to(os.path.realpath(sys.executable))
    (box.home / "menu.py").write_text(SLOW_MENU)
    pane = box.pane("gemini", box.home / "menu.py", box.home / "chosen")
    until(lambda: any(agent.reason is Reason.PERMISSION for agent in scan_fleet().agents), "it ask")
    call("answer", pane, "allow")
    assert (box.home / "chosen").read_text() == "1"
