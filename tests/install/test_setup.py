import json
import os
import signal

import psutil
import pytest

from tests.support.installed import claude_version, hooked_events, program, stop_watcher
from tests.support.sandbox import until
from veery.agents.claude import hook_versions
from veery.agents.claude.installer import INSTALLER
from veery.agents.protocols.installer import HOOK_SCRIPT
from veery.cli.commands import setup as command
from veery.watcher import control

LONG_STANDING = {
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
    *("Notification", "Stop", "SubagentStop", "PreCompact"),
}
EVERY = list(hook_versions.SINCE)
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "~/code/veery/hook.sh"}]}


@pytest.fixture(autouse=True)
def without_watcher(box):
    stop_watcher(box)


@pytest.fixture
def settings(box):
    claude_version(box, "2.1.358")
    (box.home / ".claude").mkdir()
    return box.home / ".claude/settings.json"


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content, indent=2))


def snapshot(box):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) if path.is_file() else None
        for path in box.home.rglob("*")
        if not path.is_relative_to(box.state)
    }


def test_the_command_never_changes():
    assert INSTALLER.command == (
        "trap 'exit 0' EXIT; f=\"$HOME/.local/share/veery/hook.sh\"; "
        'set -- claude "$CLAUDE_PID" "$CLAUDE_CONFIG_DIR"; '
        'if [ -r "$f" ]; then . "$f"; else cat >/dev/null; fi'
    )


def test_a_second_run_changes_nothing(box, call, settings):
    call("setup", "--yes")
    assert hooked_events(settings) == EVERY
    assert settings.stat().st_mode & 0o777 == 0o600
    before = snapshot(box)
    assert "nothing to change" in call("setup").stdout
    assert snapshot(box) == before


def test_it_shows_the_change_and_asks(box, call, settings):
    before = snapshot(box)
    summary, diff = "register the hook for", '+    "Interrupt": ['
    shown = call("setup", input="\n", code=1).stdout
    assert summary in shown and diff not in shown
    for done in (
        call("setup", "--dry-run"),
        call("setup", input="d\nn\n", code=1),
        call("setup", "--diff", input="\n", code=1),
    ):
        assert done.stdout.index(summary) < done.stdout.index(diff)
    assert "--yes" in call("setup", code=4).stderr
    report = json.loads(call("setup", "--dry-run", "--json").stdout)
    assert not report["applied"]
    assert [change["action"] for change in report["changes"]] == ["create"] * 4
    assert snapshot(box) == before
    assert json.loads(call("setup", "--json", input="y\n").stdout)["applied"]
    assert hooked_events(settings) == EVERY


@pytest.mark.parametrize(
    ("version", "known", "unknown"),
    [
        ("1.0.60", "UserPromptSubmit", "SessionStart"),
        ("2.0.45", "PermissionRequest", "PostToolUseFailure"),
        ("2.1.9", "PostToolUseFailure", "StopFailure"),
        ("2.1.332", "PostToolBatch", "Interrupt"),
        ("3.0.0-beta.1", "Interrupt", "WorktreeCreate"),
    ],
)
def test_only_events_that_the_version_knows(box, call, settings, version, known, unknown):
    call("setup", "--yes")
    claude_version(box, version)
    call("setup", "--yes")
    assert known in hooked_events(settings)
    assert unknown not in settings.read_text()


@pytest.mark.parametrize("body", [None, "echo nightly", "echo 2.1.358; exit 1"])
def test_an_unknown_version_gets_the_long_standing_events(box, call, body):
    if body:
        program(box.bin / "claude", body)
    assert "long-standing" in call("setup", "--yes").stderr
    assert set(hooked_events(box.home / ".claude/settings.json")) == LONG_STANDING


@pytest.mark.parametrize(
    "original",
    [
        "",
        " \n",
        "{}",
        "\ufeff{}\r\n",
        '{"hooks":{}}',
        '{"z":1e3,"hooks":{"Stop":[ ],"Mine":7},"a":"\\u00e9 é"}',
        json.dumps({"model": "x", "hooks": {"PreToolUse": [THEIRS]}, "env": {}}, indent=4) + "\n",
        json.dumps({"hooks": {"Stop": [THEIRS]}}, indent="\t").replace("\n", "\r\n"),
    ],
    ids=range(8),
)
def test_removal_gives_back_the_very_bytes(box, call, settings, original):
    settings.write_bytes(original.encode())
    call("setup", "--yes")
    assert settings.read_text().count(json.dumps(INSTALLER.command)) == len(EVERY)
    call("setup", "--remove", "--yes")
    assert settings.read_bytes() == original.encode()
    assert not (box.home / HOOK_SCRIPT).exists()
    assert "nothing to remove" in call("setup", "--remove").stdout


def test_removal_takes_away_the_files_and_folders_that_it_made(box, call):
    call("setup", "--yes")
    call("setup", "--remove", "--yes")
    assert not (box.home / ".claude").exists()
    assert not (box.home / ".local/share").exists()


def test_removal_keeps_later_edits(call, settings):
    settings.write_text('{"hooks": {"PreCompact": []}}')
    call("setup", "--yes")

    def change(content):
        content["theme"] = "light"
        content["hooks"]["Stop"].append(THEIRS)
        content["hooks"]["SessionEnd"][0]["hooks"] += THEIRS["hooks"]

    edit(settings, change)
    call("setup", "--remove", "--yes")
    hooks = {"PreCompact": [], "SessionEnd": [{"hooks": THEIRS["hooks"]}], "Stop": [THEIRS]}
    assert settings.read_text() == json.dumps({"hooks": hooks, "theme": "light"}, indent=2)


@pytest.mark.parametrize("first", ["", '{"hooks": {"Stop": []}}'])
def test_removal_after_the_file_was_replaced(call, settings, first):
    for content in (first, "{}"):
        settings.write_text(content)
        call("setup", "--yes")
    call("setup", "--remove", "--yes")
    assert settings.read_text() == "{}"


def test_removal_without_the_memo(box, call, settings):
    settings.write_text('{\n  "a": 1\n}\n')
    call("setup", "--yes")
    (box.state / "setup.json").write_text("damaged")
    call("setup", "--remove", "--yes")
    assert settings.read_text() == '{\n  "a": 1\n}\n'


def test_it_upgrades_and_mends_its_own_entries(call, settings):
    old = {"type": "command", "command": f"sh ~/{HOOK_SCRIPT}", "timeout": 3}
    hooks = {
        "Stop": [{"hooks": [old, old]}, {"hooks": [old]}],
        "PreToolUse": [{"matcher": "Edit", "hooks": [old]}, THEIRS],
        "Retired": [{"hooks": [old, old]}],
    }
    settings.write_text(json.dumps({"hooks": hooks}))
    call("setup", "--yes")
    hooks = json.loads(settings.read_text())["hooks"]
    assert sorted(hooked_events(settings)) == sorted(hooks) == sorted(EVERY)
    assert hooks["Stop"] == [{"hooks": [old | {"command": INSTALLER.command}]}]
    assert [group.get("matcher") for group in hooks["PreToolUse"]] == ["Bash", None]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_links_and_modes_survive(box, call, settings, link):
    real = box.home / "dotfiles.json"
    real.write_text("{}\n")
    real.chmod(0o640)
    getattr(settings, link)(real)
    call("setup", "--yes")
    assert hooked_events(real) == EVERY
    call("setup", "--remove", "--yes")
    assert settings.samefile(real)
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("{}\n", 0o640)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n  "a": 1,\n}', "line 2"),
        (b'{\n\n"a": "\xe9"}', "line 3: not UTF-8"),
        (b'{"hooks": []}', '"hooks" must be an object'),
        (b'{"hooks": {\n"Stop": {}}}', 'line 2: "hooks.Stop" must be a list'),
    ],
)
def test_a_bad_file_stops_everything(box, call, settings, content, cause):
    settings.write_bytes(content)
    before = snapshot(box)
    message = call("setup", "--yes", code=1).stderr
    assert cause in message and str(settings) in message
    assert snapshot(box) == before


def test_a_file_saved_while_the_question_was_open_loses_nothing(call, settings, monkeypatch):
    monkeypatch.setattr(command, "ask", lambda _: settings.write_text('{"model": "new"}') and "y")
    call("setup")
    assert json.loads(settings.read_text())["model"] == "new"
    assert hooked_events(settings) == EVERY


def test_each_account_is_set_up(box, call, settings):
    box.configure('[claude]\nconfig_dirs = ["~/work"]')
    call("setup", "--yes", env={"CLAUDE_CONFIG_DIR": f"{box.home}/own"})
    assert not settings.exists()
    for account in ("own", "work"):
        assert hooked_events(box.home / account / "settings.json") == EVERY
    assert "~/own/settings.json" in call("setup", "--remove", "--yes").stderr
    assert (box.home / HOOK_SCRIPT).exists()


def test_a_projects_file_can_be_committed(box, call, settings):
    project = box.repository()
    (project / "deep").mkdir()
    call("setup", "--project", "--yes", cwd=project / "deep")
    file = project / ".claude/settings.json"
    assert set(hooked_events(file)) == LONG_STANDING
    assert str(box.root) not in file.read_text()
    assert not settings.exists()
    call("setup", "--project", "--remove", "--yes")
    assert not file.parent.exists()


@pytest.mark.parametrize("scopes", [([], ["--project"]), (["--project"], [])])
def test_the_script_goes_with_the_last_scope(box, call, settings, scopes):
    box.repository()
    for scope in scopes:
        call("setup", "--yes", *scope)
    for scope in scopes:
        assert (box.home / HOOK_SCRIPT).exists()
        call("setup", "--yes", "--remove", *scope)
    assert not (box.home / HOOK_SCRIPT).exists()


def test_the_home_folder_is_no_project(call, settings):
    assert "your own settings" in call("setup", "--project", "--yes", code=2).stderr


def test_it_says_when_hooks_are_turned_off(call, settings):
    settings.write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in call("setup", "--yes").stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (HOOK_SCRIPT, "# veery's hook, version 2."),
        (".local/state/veery/setup.json", '{"version": 2}'),
    ],
)
def test_what_a_newer_veery_wrote_is_left_alone(box, call, name, content):
    file = box.home / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)
    assert "newer veery" in call("setup", "--yes", code=1).stderr
    assert file.read_text() == content


def test_the_script_records_the_veery_that_wrote_it(box):
    box.veery("setup", "--yes")
    assert os.path.realpath(box.bin / "veery") in (box.home / HOOK_SCRIPT).read_text()


def test_the_watcher_comes_and_goes_with_the_set_up(box, call):
    (box.state / "watcher.stopped").unlink()
    call("setup", "--dry-run")
    assert not (box.state / "watcher.tried").exists() and not control.running()
    box.veery("setup", "--yes")
    first = until(control.running)
    until(lambda: not (box.state / "watcher.tried").exists())
    os.kill(first.pid, signal.SIGKILL)
    until(lambda: not psutil.pid_exists(first.pid))  # without /proc, a hook cannot tell a zombie
    box.run("sh", "-c", INSTALLER.command, input='{"hook_event_name": "Stop"}')
    assert until(control.running).id != first.id
    call("setup", "--remove", "--yes")
    assert not control.running() and not control.is_held()


def test_the_hook_that_takes_answers_is_only_for_versions_that_let_it_wait(box, call, settings):
    call("setup", "--yes")
    _, waiting = (
        g["hooks"][0] for g in json.loads(settings.read_text())["hooks"]["PermissionRequest"]
    )
    assert "hold_dialog" in waiting["command"] and waiting["timeout"] >= 86400
    edit(settings, lambda content: content["hooks"]["PermissionRequest"].pop())
    assert "only in tmux" in call("diagnose", code=None).stdout
    call("setup", "--yes")
    assert settings.read_text().count("hold_dialog") == 1
    claude_version(box, "2.1.100")
    call("setup", "--yes")
    assert "hold_dialog" not in settings.read_text()
