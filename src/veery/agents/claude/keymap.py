"""The keys of a Claude Code, by its `keybindings.json`. It reloads that file as it changes."""

import os

from veery.agents.claude.folders import default_config_dir
from veery.agents.common import keys
from veery.agents.common.keys import Chord
from veery.agents.protocols.driver import Action, Binding, Setup
from veery.model import loose
from veery.model.loose import Json

_EDITING = ""  # the input box does this itself, with a key that nothing is bound to
# For each action: its context, its name, and its keys when the file says nothing.
_DEFAULTS = {
    Action.SUBMIT: ("Chat", "chat:submit", "enter"),
    Action.INTERRUPT: ("Chat", "chat:cancel", "escape"),
    Action.ERASE_RIGHT: ("Chat", _EDITING, "ctrl+k,delete"),
    Action.ERASE_LEFT: ("Chat", _EDITING, "ctrl+u,backspace"),
    Action.BACKSPACE: ("Chat", _EDITING, "backspace"),
    Action.CHOOSE: ("Select", "select:accept", "enter"),
    Action.DISMISS: ("Select", "select:cancel", "escape"),
    Action.UP: ("Select", "select:previous", "up,ctrl+p,k"),
    Action.DOWN: ("Select", "select:next", "down,ctrl+n,j"),
    Action.LEFT: ("Tabs", "tabs:previous", "left,shift+tab"),
    Action.RIGHT: ("Tabs", "tabs:next", "right,tab"),
}
_QUEUE = ("Chat", "chat:queueSubmit", "ctrl+x enter")  # submits too


def bindings(setup: Setup) -> dict[Action, Binding]:
    path = os.path.join(setup.config_dir or default_config_dir(), "keybindings.json")
    blocks = _blocks(keys.read_json(path, comments=False))
    found = {}
    for action, (context, name, usual) in _DEFAULTS.items():
        chords = _bound(blocks, context, name, usual)
        if action is Action.SUBMIT and not chords:
            chords = _bound(blocks, *_QUEUE)
        found[action] = chords, keys.setting(name or f"the context {context}", path)
    return keys.bindings(found)


def _blocks(file: object) -> list[Json]:
    """One block of the wrong shape voids the whole file."""
    blocks = file.get("bindings") if isinstance(file, dict) else None
    if not isinstance(blocks, list):
        return []
    well_formed = (
        isinstance(b, dict) and loose.text(b, "context") and isinstance(b.get("bindings"), dict)
        for b in blocks
    )
    return blocks if all(well_formed) else []


def _bound(blocks: list[Json], context: str, name: str, usual: str) -> list[Chord]:
    """The last binding of a key counts, and a key that begins a chord does nothing by itself."""
    table = {keys.chord(key): name for key in usual.split(",")}
    for block in blocks:
        if block["context"] in (context, "Global"):
            table |= {keys.chord(key): bound for key, bound in block["bindings"].items()}
    prefixes = {each[:n] for each, bound in table.items() if bound for n in range(1, len(each))}
    return [each for each, bound in table.items() if bound == name and each not in prefixes]
