"""Which key does what, by each program's settings files."""

import json

import pytest

from veery.agents.common import keys
from veery.agents.protocols.driver import Action, Setup, driver_for
from veery.model.errors import VeeryError


@pytest.fixture
def moved(box):
    def moved(program, files, *arguments, **variables):
        """The actions that have left their usual keys, for an agent in `shop/cart`."""
        (box.home / "shop/.git").mkdir(parents=True)
        for name, content in files.items():
            (box.home / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (box.home / name).write_text(text.replace("HOME", str(box.home)))
        env = {
            k: v.replace("HOME", str(box.home)) for k, v in ({"HOME": "HOME"} | variables).items()
        }
        folders = (str(box.home / name) for name in ("own", "shop/cart", "shop"))
        found = driver_for(program).bindings(Setup(*folders, env.get, [program, *arguments]))
        return {action.name: " ".join(binding.keys) for action, binding in found.items()}

    return moved


@pytest.mark.parametrize(
    ("spelt", "pressed"),
    [
        (["Meta+Return"], "M-Enter"),
        (["option+control+s"], "M-C-s"),
        (["ctrl+x  f5"], "C-x F5"),
        (["shift+tab"], "BTab"),
        (["shift+a"], "A"),
        (["ctrl+pgup"], "C-PPage"),
        (["alt++"], "M-+"),
        (["shift+enter"], "\x1b[13;2u"),
        (["ctrl+m"], "\x1b[109;5u"),
        (["cmd+enter"], "\x1b[13;9u"),
        (["ctrl+enter", "ctrl+x s", "f2"], "F2"),
        (["ctl+s", "f35", "cmd+up", "", "ctrl+"], ""),
    ],
)
def test_spellings(spelt, pressed):
    found = keys.bindings({Action.SUBMIT: (map(keys.chord, spelt), "a setting")})
    assert found == {Action.SUBMIT: (tuple(pressed.split()), "a setting")}


def claude(context, bindings, *more):
    return {"bindings": [{"context": context, "bindings": bindings}, *more]}


SWAPPED = {"enter": "chat:newline", "meta+enter": "chat:submit"}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (claude("Chat", SWAPPED), {"SUBMIT": "M-Enter"}),
        ("\ufeff" + json.dumps(claude("Chat", SWAPPED)), {"SUBMIT": "M-Enter"}),
        (claude("Chat", {"meta+enter": "chat:submit"}), {}),
        (claude("Chat", {"Return": "chat:newline"}), {"SUBMIT": "C-x Enter"}),
        (claude("Chat", {"enter": "chat:newline", "ctrl+x enter": None}), {"SUBMIT": ""}),
        (claude("Chat", {"escape": None}), {"INTERRUPT": ""}),
        (claude("Global", {"ctrl+k ctrl+t": "app:toggleTodos"}), {"ERASE_RIGHT": "DC"}),
        (claude("Select", {"down": "select:previous"}), {"DOWN": "C-n"}),
        (claude("Transcript", {"enter": None}), {}),
        (claude("Chat", SWAPPED, 3), {}),
        ("// mine\n" + json.dumps(claude("Chat", SWAPPED)), {}),
        ("", {}),
        ([], {}),
    ],
)
def test_claude_code(moved, file, expected):
    assert moved("claude", {"own/keybindings.json": file}) == expected


def submit(key):
    return f"[tui.keymap.composer]\nsubmit = {json.dumps(key)}\n"


TRUSTED = '[projects."HOME/shop"]\ntrust_level = "trusted"\n'


@pytest.mark.parametrize(
    ("files", "arguments", "expected"),
    [
        ({}, [], None),
        ({"own/config.toml": submit(["f2", "enter"])}, [], None),
        ({"own/config.toml": submit("alt-page-down")}, [], "M-NPage"),
        ({"own/config.toml": submit([])}, [], ""),
        ({"own/config.toml": "tui.keymap.global.submit = 'f2'"}, [], "F2"),
        ({"own/config.toml": "tui.keymap.global.leader = 'f4'\n" + submit("leader s")}, [], "F4 s"),
        ({"own/config.toml": submit("f2"), "own/a.config.toml": submit("f3")}, ["-p", "a"], "F3"),
        ({"shop/.codex/config.toml": submit("f2")}, [], None),
        ({"own/config.toml": TRUSTED, "shop/.codex/config.toml": submit("f2")}, [], "F2"),
        ({"own/config.toml": submit("f2")}, ["-c", "tui.keymap.composer.submit=f5"], "F5"),
        ({}, ["--config=tui.keymap.composer.submit=['f6']", "-c", "nonsense"], "F6"),
    ],
)
def test_codex(moved, files, arguments, expected):
    assert moved("codex", files, *arguments).get("SUBMIT") == expected


def test_a_codex_file_that_has_been_broken_is_named(moved):
    with pytest.raises(VeeryError, match=r"~/own/config.toml is not TOML .*line 1"):
        moved("codex", {"own/config.toml": "[tui\n"})


def gemini(*entries):
    return [dict(zip(("command", "key"), entry.split(), strict=False)) for entry in entries]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (gemini("input.submit ctrl+q"), {}),
        (gemini("-input.submit enter", "input.submit ctrl+q"), {"SUBMIT": "C-q"}),
        (gemini("input.newline enter", "input.submit alt+enter"), {"SUBMIT": ""}),
        (gemini("-basic.confirm enter", "basic.confirm meta+o"), {"CHOOSE": "\x1b[111;9u"}),
        ('[{"command": "-nav.dialog.up", "keys": ["up"]}] // mine', {"UP": "k"}),
        (gemini("-input.submit enter", "input.submit"), {}),
        ({}, {}),
    ],
)
def test_gemini(moved, file, expected):
    assert moved("gemini", {"own/keybindings.json": file}) == expected


def opencode(**keybinds):
    return {"keybinds": keybinds}


USER = ".config/opencode/tui.json"


@pytest.mark.parametrize(
    ("files", "variables", "expected"),
    [
        ({USER: opencode(input_submit="f2,return")}, {}, None),
        ({USER: opencode(input_submit="<leader>s", leader="ctrl+o")}, {}, "C-o s"),
        ({USER: opencode(input_submit=[{"key": {"name": "s", "ctrl": True}}])}, {}, "C-s"),
        ({USER: opencode(input_submit=False, prompt_submit="f3")}, {}, "F3"),
        ({USER: opencode(input_submit="none")}, {}, ""),
        ({USER: opencode(input_newline="return")}, {}, ""),
        ({f"{USER}c": '{"keybinds": {"input_submit": "f2",}} // mine'}, {}, "F2"),
        ({USER: opencode(input_submit="f2"), "shop/tui.json": "{"}, {}, "F2"),
        (
            {USER: opencode(input_submit="f2"), "shop/tui.json": opencode(input_submit="f3")},
            {},
            "F3",
        ),
        ({"shop/.opencode/tui.json": opencode(input_submit="f4")}, {}, "F4"),
        (
            {"shop/tui.json": opencode(input_submit="f3")},
            {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"},
            None,
        ),
        ({"mine": opencode(input_submit="f5")}, {"OPENCODE_TUI_CONFIG": "HOME/mine"}, "F5"),
    ],
)
def test_opencode(moved, files, variables, expected):
    assert moved("opencode", files, **variables).get("SUBMIT") == expected
