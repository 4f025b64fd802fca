"""The keys. The bindings, the footer, the help and the command palette all come from here."""

from collections.abc import Callable
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from veery.dashboard.palette import Palette
from veery.model.agent import Agent
from veery.model.states import State


def _asks(agent: Agent) -> bool:
    return agent.state is State.WAITING


def _lives(agent: Agent) -> bool:
    return not agent.has_ended


class Key(NamedTuple):
    keys: str
    action: str
    word: str
    help: str
    applies: Callable[[Agent], object] | None = None  # to the selected agent; None if it needs none


# In the order of their claim to a place in the footer.
KEYS = (
    Key("?", "help", "keys", "Show these keys"),
    Key("q", "quit", "quit", "Quit"),
    Key("enter", "act('jump')", "jump", "Jump to the agent's pane", lambda a: a.tmux),
    Key("n", "next", "next", "Select the next agent that needs you"),
    Key("a", "act('answer')", "answer", "Allow, deny or pick an answer", _asks),
    Key("s", "act('send')", "send", "Send a prompt", _lives),
    Key("c", "create", "new", "Start a new worker"),
    Key("/", "filter", "filter", "Filter as you type"),
    Key("i", "act('interrupt')", "interrupt", "Cut the turn off", _lives),
    Key("x", "act('kill')", "kill", "End the agent", _lives),
    Key("m", "act('merge')", "merge", "Merge its worktree into the base", lambda a: a.cwd),
    Key("r", "act('respawn')", "respawn", "Start the worker again", lambda a: a.worker),
    Key("D", "act('delete')", "delete", "End the agent, and remove its worktree", lambda a: True),
    Key("o", "regroup", "group", "Group by project or by tmux session"),
    Key("z", "zoom", "zoom", "Enlarge the detail pane, or shrink it again"),
    Key("S", "setup", "setup", "Install the hooks"),
)
_MOVING = (
    ("↑ ↓ j k", "Move; also g, G, ctrl+u and ctrl+d"),
    ("← → h l 1-5", "Change the detail pane's tab"),
    ("tab", "Put the keys on the detail pane, to scroll it"),
    ("ctrl+p", "The command palette, with the themes"),
    ("mouse", "Click selects, and a double click jumps"),
)


def _label(key: Key) -> str:
    return key.keys.replace("enter", "⏎")


def footer(agent: Agent | None, width: int, colours: Palette) -> Text:
    """The keys that apply to the selection, as many as fit."""
    line, bold = Text(), colours.accent + Style(bold=True)
    for key in KEYS:
        if key.applies is None or (agent and key.applies(agent)):
            part = Text.assemble(" ", (_label(key), bold), f" {key.word} ")
            part.apply_meta({"@click": f"app.{key.action}"})
            if line.cell_len + part.cell_len <= width:
                line += part
    return line


def help_text(colours: Palette) -> Text:
    rows = [*((_label(key), key.help) for key in KEYS[1:]), *_MOVING]
    return Text("\n").join(Text.assemble((f"{key:>11}  ", colours.accent), to) for key, to in rows)
