"""What Claude Code's screen shows, for a process that has left no other evidence."""

import re

from veery.model.evidence import Claim, Source
from veery.model.states import Reason, State
from veery.model.text import one_line

_RULE = "─" * 20
_CHOICE = r"[│\s]*[❯>] \S"
_KEYS = r"(?i)enter to (confirm|continue|select)|esc to (cancel|exit)|press enter|paste code here"


def _bottom(screen: str) -> list[str]:
    return [line.rstrip() for line in screen.split("\n") if line.strip()][-40:]


def at_prompt(screen: str) -> bool:
    """The input box: a prompt mark right under a rule, and another rule near the bottom."""
    rows = _bottom(screen)
    marks = [i for i, row in enumerate(rows) if re.match(r"(│ )?[❯>](\s|$)", row)]
    if not marks or marks[-1] == 0 or _RULE not in rows[marks[-1] - 1]:
        return False
    return any(_RULE in row for row in rows[marks[-1] + 1 :][-8:])


def dialog(screen: str) -> str | None:
    """The heading of the dialog that is open, if one is."""
    rows = _bottom(screen)
    if at_prompt(screen):
        return None
    numbered = [i for i, row in enumerate(rows) if re.match(r"[│\s]*❯ (✔ )?\d+\. ", row)]
    if not numbered and not any(re.search(_KEYS, row) for row in rows[-3:]):
        return None
    chosen = [i for i, row in enumerate(rows) if re.match(_CHOICE, row)]
    end = (numbered or chosen or [len(rows)])[-1]
    top = max((i for i, row in enumerate(rows[:end]) if _RULE in row), default=max(end - 3, -1))
    return one_line(rows[top + 1].strip("│ ")) if top + 1 < end else ""


def claim(screen: str, started_at: float) -> Claim:
    """For an agent that has not begun a conversation."""
    heading = dialog(screen)
    if heading is not None:
        note = "a dialog, before any conversation"
        return Claim(Source.SCREEN, State.WAITING, started_at, Reason.STARTUP, heading, note)
    if at_prompt(screen):
        ready = Claim(Source.SCREEN, State.IDLE, started_at, Reason.READY, note="the input box")
        return ready._replace(certain=False)
    return Claim(Source.SCREEN, State.UNKNOWN, started_at, note="neither a dialog nor a prompt")
