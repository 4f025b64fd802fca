"""Chooses what a simulated agent does about a prompt."""

import re

from veery.demo.projects import CHECK
from veery.demo.scenarios import MISTAKE, SCRIPTS, Step, passed
from veery.demo.worktree import text_of

_CATCH_UP = re.compile(r"Your (?:work|branch) cannot .*?Run `git (merge|rebase) ([^`]+)`", re.S)
_COMMENT = re.compile(r"^\d+\. (.+)\n(?:>.*\n)*(.+)", re.M)
_FIX: list[Step] = [
    ("read", MISTAKE[0]),
    ("edit", *MISTAKE),
    ("run", CHECK, passed(3), 0.3),
    ("say", "A coupon ran out one day early: `>=` had to be `>`. The tests pass now."),
]


def steps_for(prompt: str) -> list[Step]:
    """Any prompt that has no script, and is not veery's, gets a turn with one permission in it."""
    if prompt in SCRIPTS:
        return SCRIPTS[prompt]
    fix = _FIX * (MISTAKE[1] in text_of(MISTAKE[0]))
    if asked := _CATCH_UP.match(prompt):
        done = fix or [("say", f"The branch now has `{asked[2]}`, with the work of both sides.")]
        return [("catch_up", *asked.groups()), *done]
    if prompt.startswith("Your work cannot land"):
        return fix or [("say", "I am only simulated, and cannot find the cause of this one.")]
    if prompt.startswith("No: "):
        return [("say", "Understood. I have left that undone.")]
    if prompt.startswith("I have reviewed"):
        notes = "".join(f"- `{place}`: {text}\n" for place, text in _COMMENT.findall(prompt))
        said = f"I am only simulated, so I wrote your comments into `NOTES.md`:\n\n{notes}"
        return [_note(notes), *(fix or [("say", said.strip())])]
    return fix or [
        _note(f"- {prompt}\n"),
        ("ask_to_run", CHECK, "OK"),
        ("say", "I am only simulated, so I wrote your prompt into `NOTES.md`."),
    ]


def _note(text: str) -> Step:
    return ("write", "NOTES.md", text_of("NOTES.md") + text)
