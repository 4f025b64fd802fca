"""`setup` for Codex, Gemini CLI and OpenCode, whose config folders stand in for the programs."""

import json
import tomllib

import pytest

from veery.store import spool

TOML = {
    "absent": None,
    "plain": 'model = "x"  # mine\n\n[mcp_servers.own]\ncommand = "own"\n',
    "no last newline": '# top\nmodel = "x"',
    "windows": '\ufeff# top\r\n[tui]\r\ntheme = "dark" # mine\r\n',
    "own title": '[tui]\nterminal_title = [\n  "activity",  # first\n  "model",\n]\n',
    "only a subtable": '[tui.hints]\nseen = 1\n\n[projects."/a.b"]\ntrust_level = "trusted"\n',
    "dotted": 'tui.theme = "dark"\nmodel = "x"\n',
    "inline": 'tui = { theme = "dark" }\nmcp_servers = { own = { command = "own" } }\n',
}
COMMENTED = '{\n\t// mine\n\t"theme": "dark" /* too */\n}\n'


@pytest.fixture(autouse=True)
def no_watcher(box):
    box.state.mkdir(parents=True)
    (box.state / "watcher.stopped").touch()


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    if text is not None:
        file.write_bytes(text.encode())
    return file


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def round_trip(call, name, folder):
    """Sets up twice, yields, and checks that removing restores every byte."""
    before = contents(folder)
    call("setup", "--yes", "--mcp", "--agent", name)
    assert "nothing to change" in call("setup", "--yes", "--mcp", "--agent", name).stdout
    yield
    call("setup", "--yes", "--remove", "--agent", name)
    assert contents(folder) == before


@pytest.mark.parametrize("style", TOML)
def test_codex_config_in_any_style(box, call, monkeypatch, style):
    monkeypatch.setenv("CODEX_HOME", str(box.home / "moved"))
    file = put(box.home / "moved/config.toml", TOML[style])
    for _ in round_trip(call, "codex", file.parent):
        text = file.read_bytes().decode("utf-8-sig")
        values = tomllib.loads(text)
        assert values["tui"]["terminal_title"][-1] == "thread-id"
        assert values["mcp_servers"]["veery"]["args"] == ["mcp"]
        assert text.count("#") == (TOML[style] or "").count("#")
        assert text.count("\r\n") in (0, text.count("\n"))
        assert "trusted_hash" not in text


def test_what_codex_writes_in_between_stays(box, call):
    file = put(box.home / ".codex/config.toml", 'model = "x"\n')
    call("setup", "--yes", "--mcp")
    call("setup", "--yes", "--mcp", "--allow-control")
    file.write_text(file.read_text().replace("[tui]\n", "[tui]\nseen = true\n"))
    call("setup", "--yes", "--remove")
    assert tomllib.loads(file.read_text()) == {"model": "x", "tui": {"seen": True}}


def test_bad_toml_is_named_and_nothing_is_written(box, call):
    file = put(box.home / ".codex/config.toml", "model = \n")
    assert "config.toml is not valid TOML" in call("setup", "--yes", code=1).stderr
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("name", "path"),
    [("gemini", ".gemini/settings.json"), ("opencode", ".config/opencode/opencode.jsonc")],
)
def test_json_with_comments(box, call, name, path):
    file = put(box.home / path, COMMENTED)
    for _ in round_trip(call, name, file.parent):
        assert all(part in file.read_text() for part in ("// mine", "/* too */", '"veery"'))


def test_setup_finds_each_program_and_diagnose_covers_it(box, call):
    for folder in (".codex", ".gemini", ".config/opencode"):
        (box.home / folder).mkdir(parents=True)

    def findings():
        checks = json.loads(call("diagnose", "--json").stdout)["checks"]
        return {c["data"]["agent"]: c["status"] for c in checks if "agent" in c["data"]}

    assert findings() == dict.fromkeys(("codex", "gemini", "opencode"), "note")
    assert "offline" in call("setup", "--yes").stderr
    assert findings() == dict.fromkeys(("codex", "gemini", "opencode"), "ok")
    put(box.home / ".codex/config.toml", "features.hooks = false\n")
    assert "features.hooks" in call("diagnose", code=1).stdout


def test_the_line_that_codex_hashes_never_changes(box, call):
    call("setup", "--yes", "--agent", "codex")
    hooks = json.loads((box.home / ".codex/hooks.json").read_text())["hooks"]
    line = (
        """exec /bin/sh -c 'trap '"'"'exit 0'"'"' EXIT; f="$HOME/.local/share/veery/hook.sh"; """
        """set -- codex "" "$CODEX_HOME"; if [ -r "$f" ]; then . "$f"; else cat >/dev/null; fi'"""
    )
    assert hooks["Stop"] == [{"hooks": [{"type": "command", "command": line}]}]
    box.run("sh", "-c", line, input='{"hook_event_name": "Stop"}')
    assert [entry.program for entry in spool.entries()] == ["codex"]
