"""The keys of a Gemini CLI, by its `keybindings.json`."""

import os
import re

from veery.agents.common import keys
from veery.agents.protocols.driver import Action, Binding, Setup
from veery.model import loose
from veery.model.loose import Json

_COMMANDS = {  # Escape cuts a turn off, whatever the file says
    Action.SUBMIT: "input.submit",
    Action.ERASE_RIGHT: "edit.deleteRightAll",
    Action.ERASE_LEFT: "edit.deleteLeftAll",
    Action.BACKSPACE: "edit.deleteLeft",
    Action.CHOOSE: "basic.confirm",
    Action.DISMISS: "basic.cancel",
    Action.UP: "nav.dialog.up",
    Action.DOWN: "nav.dialog.down",
}
_DEFAULTS = {
    "input.submit": "enter",
    "input.newline": "ctrl+enter cmd+enter alt+enter shift+enter ctrl+j",
    "edit.deleteRightAll": "ctrl+k",
    "edit.deleteLeftAll": "ctrl+u",
    "edit.deleteLeft": "backspace ctrl+h",
    "basic.confirm": "enter",
    "basic.cancel": "escape ctrl+[",
    "nav.dialog.up": "up k",
    "nav.dialog.down": "down j",
}


def bindings(setup: Setup) -> dict[Action, Binding]:
    path = os.path.join(setup.config_dir, "keybindings.json")
    bound = {command: [*map(keys.chord, usual.split())] for command, usual in _DEFAULTS.items()}
    for entry in _entries(keys.read_json(path, comments=True)):
        command = entry["command"].removeprefix("-")
        named = [keys.chord(re.sub("(?i)meta", "cmd", key)) for key in _keys(entry)]
        others = [each for each in bound.get(command, []) if each not in named]
        bound[command] = others + named if command == entry["command"] else others
    # It asks whether a key breaks the line before it asks whether it submits.
    bound["input.submit"] = [k for k in bound["input.submit"] if k not in bound["input.newline"]]
    found = {action: (bound[name], keys.setting(name, path)) for action, name in _COMMANDS.items()}
    return keys.bindings(found)


def _keys(entry: Json) -> list[str]:
    return [*filter(None, [loose.text(entry, "key")]), *loose.texts(entry, "keys")]


def _entries(file: object) -> list[Json]:
    """One entry of the wrong shape voids the whole file."""
    entries = file if isinstance(file, list) else []
    well_formed = (isinstance(e, dict) and loose.text(e, "command") and _keys(e) for e in entries)
    return entries if all(well_formed) else []
