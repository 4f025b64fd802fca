"""Turns the keys that a program's settings name into keys that tmux can press."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from veery.agents.protocols.driver import USUAL_KEYS, Action, Binding
from veery.system import files, paths
from veery.system.json_spans import Spans

Chord = tuple[str, ...]  # keystrokes, such as `alt+ctrl+x`

_MODIFIERS = {"shift": 1, "alt": 2, "ctrl": 4, "super": 8}  # with their bits in a terminal's codes
_ALIASES = {
    "alt": "meta opt option",
    "ctrl": "control",
    "super": "cmd command win",
    "enter": "return",
    "escape": "esc",
    "delete": "del",
    "space": "spacebar",
    "pageup": "pgup",
    "pagedown": "pgdn",
}
_SPELLINGS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_CODES = {"enter": 13, "escape": 27, "tab": 9, "space": 32, "backspace": 127}
_NAMES = {name: name.title() for name in (*_CODES, "up", "down", "left", "right", "home", "end")}
_NAMES |= {f"f{number}": f"F{number}" for number in range(1, 13)}
_NAMES |= {"backspace": "BSpace", "delete": "DC", "insert": "IC"}
_NAMES |= {"pageup": "PPage", "pagedown": "NPage"}


def chord(text: str) -> Chord:
    """One spelling for keys such as `Ctrl+X Return`, so that they can be compared."""
    strokes = []
    for stroke in text.lower().split():
        *held, name = (_SPELLINGS.get(part, part) for part in re.split(r"\+(?=.)", stroke))
        strokes.append("+".join([*sorted(held), name]))
    return tuple(strokes)


def _pressed(stroke: str) -> str:
    """tmux's name for a keystroke, or its code where it has none; empty for an unknown key."""
    *held, name = re.split(r"\+(?=.)", stroke)
    if not set(held) <= _MODIFIERS.keys() or (len(name) > 1 and name not in _NAMES):
        return ""
    prefix = "".join({"shift": "S-", "alt": "M-", "ctrl": "C-"}.get(each, "") for each in held)
    if name in _NAMES and name not in _CODES:
        return "" if "super" in held else prefix + _NAMES[name]
    if held == ["shift"] and (name == "tab" or name not in _NAMES):
        return "BTab" if name == "tab" else name.upper()
    # Ctrl with one of the other letters is Backspace, Tab or Enter.
    if set(held) <= ({"alt", "ctrl"} if re.fullmatch("[a-gj-ln-z]", name) else {"alt"}):
        return prefix + _NAMES.get(name, name)
    # tmux would drop the modifier, unless the user has switched its extended keys on.
    return f"\x1b[{_CODES.get(name) or ord(name)};{1 + sum(_MODIFIERS[m] for m in set(held))}u"


def bindings(found: Mapping[Action, tuple[Iterable[Chord], str]]) -> dict[Action, Binding]:
    """From each action's keys and the setting that gives them, those that lack their usual key."""
    changed = {}
    for action, (chords, setting) in found.items():
        pressed = (tuple(map(_pressed, each)) for each in chords)
        usable = [keys for keys in pressed if keys and all(keys)]
        if (USUAL_KEYS[action],) not in usable:
            plainest = min(usable, key=lambda each: ("\x1b" in each[-1], len(each)), default=())
            changed[action] = Binding(plainest, setting)
    return changed


def setting(name: str, path: str) -> str:
    return f"{name} in {paths.tilde(path)}"


def read_json(path: str, *, comments: bool) -> Any:
    """A file's value, or None if it cannot be read: the programs then go without it."""
    try:
        return Spans(files.read_bytes(path).decode(errors="replace"), comments).value
    except (OSError, ValueError):
        return None


def folders_down_to(folder: str) -> list[str]:
    """The folders above one, from the top, and then itself."""
    parent = os.path.dirname(folder)
    return [*folders_down_to(parent), folder] if parent != folder else [folder]
