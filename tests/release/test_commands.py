"""Every command line of the release is still understood.

A line of `commands.txt` is a command with its positionals, and then each flag after a bar.
`[X]` may be left out, and `{a,b}` is either word.
"""

import itertools
import re

import pytest

from tests.release.promises import FOLDER

LINES = (FOLDER / "commands.txt").read_text().splitlines()
STRANGE = "--not-a-flag"


def spellings(pattern):
    def choices(word):
        return word.strip("[]{}").split(",") + [None] * word.startswith("[")

    for words in itertools.product(*map(choices, pattern.split())):
        if all(words[: len(given := [word for word in words if word])]):
            yield given


def test_each_flag_choice_and_positional_is_taken(call):
    """An unknown flag at the end keeps the command from running, and must be the only fault."""
    refused = []
    for line in LINES:
        command, *flags = line.split(" | ")
        forms = list(spellings(command))
        forms += [forms[0] + flag for pattern in flags for flag in spellings(pattern)]
        for words in forms:
            said = call(*words, STRANGE, code=2).stderr
            if not re.search(rf"(arguments:|does not take) {STRANGE}$", said, re.MULTILINE):
                refused.append(f"veery {' '.join(words)}: {said}")
    assert not refused, "\n".join(refused)


@pytest.mark.parametrize("words", ["-h", "--help", "help", "help ls", "log -h", "statusline -h"])
def test_help(call, words):
    assert "veery" in call(*words.split()).stdout


@pytest.mark.parametrize("flag", ["-V", "--version"])
def test_version(call, flag):
    assert re.match(r"veery \d+\.\d+\.\d+", call(flag).stdout)


def test_what_the_shells_ask_for_completion(call):
    commands = {line.split()[0] for line in LINES} | {"log", "statusline"}
    assert commands <= set(call("_complete", "").stdout.split())
    assert "--json" in call("_complete", "ls", "--j").stdout.split()


def test_the_demos_agent(call):
    assert "simulated" in call("_simulate", "--version").stdout
