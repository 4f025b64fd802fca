import json
import time
import uuid

import pytest

from tests.support.standin import reply, stamp, tool_result, transcript_path, user
from veery.model.times import parse_since


@pytest.fixture
def write(box):
    """Appends to one of Claude Code's conversations, and returns its file."""
    shop = box.repository()

    def write(*entries, file=None, cwd=shop, days_ago=0):
        file = file or transcript_path(box.home / ".claude", cwd, uuid.uuid4())
        file.parent.mkdir(parents=True, exist_ok=True)
        common = {
            "cwd": str(cwd),
            "gitBranch": "tax",
            "timestamp": stamp(time.time() - days_ago * 86400),
        }
        with file.open("a", newline="\r\n") as out:
            out.writelines(json.dumps(entry | common) + "\n\n" for entry in entries)
        return file

    return write


@pytest.fixture
def titles(call):
    def titles(*words):
        return [
            each["title"]
            for each in json.loads(call("history", "--json", *words).stdout)["conversations"]
        ]

    return titles


def test_words_and_filters(box, write, call, titles):
    noise = tool_result("call") | {"toolUseResult": "zebra"}
    write(user("Add sales tax"), noise, reply("x " * 20_000), reply("The Café \x1b[2Jrounds it."))
    write(
        user("销售税的问题"),
        reply("tax on sales"),
        {"type": "ai-title", "aiTitle": "Levy"},
        cwd=box.home,
        days_ago=3,
    )
    both = ["Add sales tax", "Levy"]
    for words, expected in {
        (): both,
        ("TAX", "sale"): both,
        ("sales tax",): both[:1],
        ("add", "cafe"): both[:1],
        ("levy",): both[1:],
        ("售税",): both[1:],
        ("zebra",): [],
        ('tax" OR "zebra',): [],
        ("tax*", "(sales)", "-"): both,
        ("--project", "."): both[:1],
        ("--project", "shop"): both[:1],
        ("--since", "2d"): both[:1],
        ("--agent", "codex"): [],
        ("--limit", 1): both[:1],
    }.items():
        assert titles(*words) == expected, words
    shown = call("history", "rounds").stdout
    assert "shop     tax     Add sales tax" in shown and "The Café rounds it." in shown
    for bad in (("--agent", "x"), ("--since", "soon"), ("***",)):
        call("history", *bad, code=2)


def test_the_index_follows_the_files(box, write, titles):
    file = write(user("First"), reply("apple " * 100))
    assert titles("apple") == ["First"]
    file.write_bytes(file.read_bytes().replace(b"apple", b"grape", 1))  # before what it reads again
    with file.open("a") as out:
        out.write(json.dumps(reply("pear") | {"timestamp": stamp()}))
    assert titles("pear") == []
    file.write_bytes(file.read_bytes() + b"\n")
    assert (titles("pear", "apple"), titles("grape")) == (["First"], [])

    file.unlink()
    write(user("Second"), reply("plum " * 200), file=file)
    assert (titles("plum"), titles("pear")) == (["Second"], [])
    (index,) = (box.state / "history").iterdir()
    for spoil in (lambda: index.write_bytes(b"no database" * 999), index.unlink):
        spoil()
        assert titles("plum") == ["Second"]
    file.unlink()
    assert (titles(), b"plum" in index.read_bytes(), index.stat().st_mode & 0o777) == (
        [],
        False,
        0o600,
    )


def test_geminis_older_files_are_read(box, titles):
    (chats := box.home / ".gemini/tmp/abc/chats").mkdir(parents=True)
    said = [{"id": "1", "type": "user", "content": "Old days", "timestamp": stamp()}]
    (chats / "session-1.json").write_text(
        json.dumps({"sessionId": "s1", "messages": said}, indent=2)
    )
    assert titles("days") == ["Old days"]


NOON = time.mktime((2026, 3, 4, 12, 0, 0, 0, 0, -1))


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("90m", 1.5),
        (" 8H ", 8),
        ("1.5d", 36),
        ("9:00", 3),
        ("22:00", 14),
        ("Yesterday", 36),
        ("2026-03-02", 60),
    ],
)
def test_since(text, hours):
    assert NOON - parse_since(text, NOON) == hours * 3600
