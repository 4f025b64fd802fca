"""`veery setup --statusline`."""

import json

import pytest

from tests.support.installed import stop_watcher
from tests.support.sandbox import until
from veery.model.status_command import REUSE, compose, parse

EARLIER = 'echo "it\'s $USER" | tr a-z A-Z'


@pytest.fixture(autouse=True)
def settings(box):
    stop_watcher(box)
    (box.home / ".claude").mkdir()
    return box.home / ".claude/settings.json"


def entry(file):
    return json.loads(file.read_text())["statusLine"]


def shown(box, file, **options):
    return box.run("/bin/sh", "-c", entry(file)["command"], input="{}", **options).stdout


@pytest.mark.parametrize(
    "before",
    [
        {},
        {"statusLine": None},
        {"statusLine": {"type": "command", "command": EARLIER, "padding": 0}},
        {"statusLine": {"type": "command", "command": EARLIER, "refreshInterval": 9}},
    ],
)
def test_removal_gives_back_the_same_bytes(call, settings, before):
    settings.write_text(text := json.dumps({"model": "opus"} | before, indent=4) + "\n")
    call("setup", "--statusline", "--yes")
    assert "veery statusline" in entry(settings)["command"]
    assert entry(settings)["refreshInterval"] == (9 if "9" in text else 2)
    assert "Already set up" in call("setup", "--statusline", "--yes").stdout
    call("setup", "--remove", "--yes")
    assert settings.read_text() == text


def test_the_line_outlives_a_move_of_veery_and_the_earlier_one_its_removal(box, call, settings):
    settings.write_text(json.dumps({"statusLine": {"type": "command", "command": EARLIER}}))
    call("setup", "--statusline", "--yes")
    until(lambda: shown(box, settings) == "[Claude] home | IT'S DEV\n", "both lines")

    settings.write_text(settings.read_text().replace("/veery statusline", "/x/veery statusline"))
    until(lambda: shown(box, settings) == "[Claude] home | IT'S DEV\n", "the veery on PATH")
    (box.bin / "veery").unlink()
    assert shown(box, settings) == "IT'S DEV\n"
    assert "x/veery, which is not there" in call("diagnose", code=1).stdout

    (box.state / "setup.json").unlink()
    call("setup", "--remove", "--statusline", "--yes")
    assert entry(settings)["command"] == EARLIER
    assert "hooks" in json.loads(settings.read_text())


def test_a_line_without_the_shells_part_is_noted_and_mended(box, call, settings):
    plain = f"{box.bin}/veery statusline"
    settings.write_text(json.dumps({"statusLine": {"type": "command", "command": plain}}))
    assert shown(box, settings) == "[Claude] home\n"
    assert "starts Python at each refresh" in call("diagnose", code=None).stdout
    call("setup", "--statusline", "--yes")
    assert "--wrap" not in entry(settings)["command"]
    assert "starts Python" not in call("diagnose", code=None).stdout


def test_a_projects_line_keeps_the_users_own(box, call, settings):
    settings.write_text(text := json.dumps({"statusLine": {"command": EARLIER}}))
    file = box.repository() / ".claude/settings.json"
    call("setup", "--project", "--statusline", "--yes")
    assert entry(file)["command"] == f"{REUSE}veery statusline --inherit"
    until(lambda: shown(box, file).endswith(" | IT'S DEV\n"), "both lines")
    call("setup", "--remove", "--yes")
    assert settings.read_text() == text


@pytest.mark.parametrize("earlier", ["", EARLIER, "veery statusline || true"])
def test_a_command_without_the_second_try_is_still_veerys_own(earlier):
    first = compose("veery", earlier, inherit=False).removeprefix(REUSE)
    first = first.replace("veery", "/old/veery", 1)
    for command in (first, compose("/old/veery", earlier, inherit=False)):
        assert parse(command) == ("/old/veery", earlier)
