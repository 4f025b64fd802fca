"""What the release's `setup` wrote goes on working, and can be taken out again."""

import json

import pytest

from tests.release import scenery
from tests.release.scenery import put
from tests.support.sharing import worktree
from tests.support.standin import StandIn

CLAUDE = """{
\t"model": "opus",
\t"statusLine": {"type": "command", "command": "echo 'my line'"},
\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo mine"}]}], "PreToolUse": []}
}"""
OWN = {
    ".claude/settings.json": CLAUDE,
    ".claude/commands/mine.md": "Mine\n",
    ".claude.json": '{"numStartups": 3, "mcpServers": {"own": {"command": "own"}}}\n',
    ".codex/config.toml": '# top\r\nmodel = "x"\r\n[tui]\r\nterminal_title = ["model"] # mine\r\n',
    ".gemini/settings.json": '{\n\t// mine\n\t"theme": "dark" /* too */\n}\n',
    ".config/opencode/opencode.jsonc": '{\n  // mine\n  "theme": "dark"\n}\n',
    ".tmux.conf": "set -g mouse on",
    "code/shop/.claude/settings.json": '{"permissions": {"allow": []}}\n',
}
PARTS = "--statusline", "--mcp", "--allow-control", "--overlaps"


def users_files(box):
    files = {str(file.relative_to(box.home)): file for file in box.home.rglob("*")}
    return {
        name: file.read_bytes()
        for name, file in files.items()
        if file.is_file() and not name.startswith((".local/state/", "code/shop/.git/"))
    }


@pytest.fixture
def before(box, installed):
    """The user's files, before the release set itself up in them and was upgraded."""
    scenery.without_watcher(box)
    scenery.program(box.bin / "claude", "echo '2.1.358 (Claude Code)'")
    box.repository()
    for name, text in OWN.items():
        put(box.home / name, text)
    before = users_files(box)
    box.veery("setup", "--yes", *PARTS, "--tmux")
    box.veery("setup", "--yes", *PARTS, "--project", "--agent", "claude")
    after = users_files(box)
    assert [name for name in OWN if after[name] == before[name]] == [".claude/commands/mine.md"]
    installed.upgrade()
    return before


@pytest.mark.parametrize("again", [False, True], ids=["at once", "after another setup"])
def test_remove_gives_every_byte_back(box, before, again):
    if again:
        box.veery("setup", "--yes", *PARTS, "--tmux")
    box.veery("setup", "--yes", "--remove", "--project")
    box.veery("setup", "--yes", "--remove")
    assert users_files(box) == before
    scenery.assert_no_trouble(box)


def test_the_installed_commands_run(box, call, before):
    settings = json.loads((box.home / ".claude/settings.json").read_text())
    project = json.loads((box.cwd / ".claude/settings.json").read_text())
    agent = StandIn(box).working()
    scenery.fire(box, agent, "PreToolUse", tool_name="Skill", tool_input={"skill": "build"})
    assert json.loads(call("workflow", "--json").stdout)["activeStep"] == "build"

    given = {"model": {"display_name": "Opus"}, "cwd": str(box.cwd), "session_id": agent.session_id}
    for file in (settings, project):
        line = box.run("sh", "-c", file["statusLine"]["command"], input=json.dumps(given)).stdout
        assert all(part in line for part in ("Opus", "build", "my line")), line

    put(worktree(box, "tax") / "cart.py", "price = 2\n")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{box.cwd}/cart.py"}}
    warner = settings["hooks"]["PreToolUse"][-1]["hooks"][0]["command"]
    warning = json.loads(box.run("sh", "-c", warner, input=json.dumps(edit)).stdout)
    assert "tax" in warning["hookSpecificOutput"]["additionalContext"]

    box.veery("broadcast", "-", input="Prices\n")
    assert "Prices" in call("activity").stdout
    box.veery("broadcast", "-", input="--clear\n")
    assert "Prices" not in call("activity").stdout

    checks = json.loads(box.veery("diagnose", "--json", code=None).stdout)["checks"]
    assert [check for check in checks if check["status"] == "broken"] == []
    scenery.assert_no_trouble(box)
