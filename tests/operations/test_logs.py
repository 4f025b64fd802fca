import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veery.system.terminal import Terminal, readable
from veery.workers.output import GAP, LogReader, LogWriter


@pytest.mark.parametrize(
    ("written", "lines"),
    [
        ("a\n\n\tb  \r\nc", ["a", "", "\tb  ", "c"]),
        ("same\nsame\n" * 60, ["same"] * 120),
        ("10%\r50%\r100%\n", ["100%"]),
        ("tpyo\b\b\bypo\x07", ["typo"]),
        ("a\nworking\n\x1b[A\x1b[2Kdone\n", ["a", "done"]),
        ("\x1b[H\x1b[2Jtop\nload 1\n\x1b[H\x1b[2Jtop\nload 2\n", ["top", "load 1", "load 2"]),
        (
            "before\n\x1b[?1049h\x1b[2;3Hone\x1b[2J\x1b[Htwo\x1b[2J\x1b[?1049lafter",
            ["before", "two", "after"],
        ),
        ("\x1b[999999;999999H\x1b[Hx", ["x"]),
    ],
)
def test_what_a_person_would_have_read(written, lines):
    assert readable(written.encode()) == lines


PIECES = [
    "a",
    "é",
    "\n",
    "\r",
    "\b",
    "\x1b[2J",
    "\x1b[3;4H",
    "\x1b[K",
    "\x1b]0;t\x07",
    "\x1b[?1049h",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.integers(0, 60))
def test_it_does_not_matter_where_a_read_ends(written, cut):
    terminal = Terminal()
    terminal.feed(written.encode()[:cut])
    terminal.feed(written.encode()[cut:])
    assert terminal.take(everything=True) == readable(written.encode())


@given(st.binary() | st.text("\x1b[];?0123456789HJKAhl@PX\n\r").map(str.encode))
def test_any_bytes_give_plain_lines(written):
    assert not any(char in line for line in readable(written) for char in "\x1b\r\n\x07")


def test_a_reader_that_keeps_up_misses_nothing(box):
    writer, reader, got = LogWriter(box.home, 3 << 10), LogReader(box.home), b""
    for number in range(100):
        writer.write(b"%0100d" % number)
        got += reader.read()
    assert got == b"".join(b"%0100d" % number for number in range(100))
    assert GAP in LogReader(box.home).read()


def test_the_log_is_capped_and_keeps_both_ends(box, crew, mode):
    box.configure("[spawn]\nlog_limit_mb = 0.03\n")
    crew.finished("w", *mode, script="seq 30000")
    lines = crew.logs("w").splitlines()
    assert (lines[0], lines[-1]) == ("1", "30000")
    assert sum("left out" in line for line in lines) == 1
    assert sum(file.stat().st_size for file in box.state.rglob("*.log")) <= 0.03 * (1 << 20)


def test_following_ends_with_the_worker(box, crew):
    crew.spawn("w", "--tmux", script="echo one; echo two; stty -echo; read x; printf end")
    crew.prints("w", "two")
    follower = box.start(box.bin / "veery", "logs", "w", "-f", "-n", 1, stdout=subprocess.PIPE)
    assert follower.stdout.readline() == b"two\n"
    crew.call("send", "w", "go")
    assert follower.stdout.read() == b"end\n"
    assert box.veery("logs", "w", "--raw").stdout == "one\ntwo\nend"
