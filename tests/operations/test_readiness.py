import pytest

from tests.support.sandbox import until
from veery.operations.readiness import shows_ready
from veery.system.terminal import readable

READY = [
    "> ",
    "output\r\n> ",
    '> Try "refactor <filepath>"',
    "❯",
    "❯\xa0text",
    "$ ",
    "$ ls",
    ">>> ",
    "\x1b[1;32m>\x1b[0m ",
    "\x1b]0;title\x07$ ",
    "loading 99%\r\x1b[K> ",
    "loading\r> ",
    "  ⏵⏵ bypass permissions on",
    "BYPASS.Permissions",
    " ▐▛███▜▌   Claude Code v2.0.76",
    "\x1b[1mClaude\x1b[CCode\x1b[22m\x1b[13Gv10.1.2",
    "日本語 🎉\n> ",
    "> \n" + "noise\n" * 5000,
    "> \x1b[H\x1b[2Jcleared",
]
NOT_READY = [
    "",
    "\n\n",
    ">",
    ">file",
    "$HOME",
    "echo > file",
    "costs 5$ each",
    "a >>> b",
    "x ❯",
    "  > indented",
    " ❯ No, exit",
    "x" * 160 + "> wrapped here",
    "> \rloading",
    "\x1b]0;> \x07",
    "Claude Code",
    "Claude Code version",
    "bypasspermissions",
    "bypass-permissions",
]


def test_the_signs_of_a_prompt():
    assert [text for text in READY if not shows_ready(readable(text.encode()))] == []
    assert [text for text in NOT_READY if shows_ready(readable(text.encode()))] == []


def test_a_pattern_replaces_the_signs(crew, mode):
    script = "echo '> '; echo 'Listening on 80'; sleep 600"
    crew.spawn("a", *mode, "--ready-wait", "--ready-pattern", r"^Listening on \d+$", script=script)
    assert not shows_ready(["> "], "^Listening")
    assert "regular expression" in crew.spawn("b", "--ready-pattern", "(", code=2).stderr


def test_a_prompt_that_scrolls_away_at_once(crew):
    crew.spawn("w", "--tmux", "--ready-wait", script="echo '> '; seq 5000; sleep 600")


def test_a_timeout_shows_the_last_lines_and_keeps_the_prompt(box, crew, call):
    gate, file = box.home / "gate", box.home / "got"
    script = f"""printf '%0160d> wrapped\\n' 0; until [ -e {gate} ]; do sleep 0.02; done
        printf '$ '; exec cat >{file}"""
    options = ("--tmux", "--ready-wait", "--prompt", "one\ntwo;", "--ready-timeout", 1)
    failed = crew.spawn("w", *options, script=script, code=124)
    crew.prints("w", "wrapped")
    assert "prompt is kept" in failed.stderr
    assert "0> wrapped" in failed.stderr or "printed nothing" in failed.stderr
    assert crew.entry("w")["worker"]["prompt"] == "kept"
    gate.touch()
    until(lambda: crew.entry("w")["worker"]["prompt"] == "sent", "the delivery")
    call("send", "w", "end")
    until(lambda: file.exists() and file.read_text().endswith("end\n"), "the next line")
    assert file.read_text() == "one\ntwo;\nend\n"
    assert not list(box.state.rglob("prompt"))


@pytest.mark.parametrize("script", ["echo no such file; exit 7", "echo no such file"])
def test_a_program_that_dies_is_reported_at_once(crew, mode, script):
    failed = crew.spawn("w", *mode, "--ready-wait", "--ready-timeout", 9999, script=script, code=1)
    assert "ended before it was ready (exit" in failed.stderr
    assert "  no such file" in failed.stderr


def test_a_prompt_that_was_never_typed_waits_for_the_next_run(box, crew, call):
    flag = box.home / "flag"
    script = f"[ -e {flag} ] || exit 1; printf '> '; read line; echo \"got $line\""
    crew.spawn("w", "--tmux", "--prompt", "hello", script=script)
    call("wait", "w", code=1)
    flag.touch()
    call("respawn", "w")
    call("wait", "w")
    assert "got hello" in crew.logs("w")
