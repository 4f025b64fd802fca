"""What Claude Code's screen shows, for a process that has left no other evidence."""

import re

from veery.agents.protocols.scan_context import ScanContext
from veery.model.evidence import Claim, Observation, Source
from veery.model.states import Reason, State
from veery.model.text import one_line

_RULE = "─" * 20
_REPLY = ("● ", "⏺ ", "❯ ")  # what the lines of a conversation begin with
_CHOICE = r"[│\s]*[❯>] \S"
_KEYS = r"enter to (confirm|continue|select)|esc to (cancel|close|exit)|press enter|paste code here"


def _bottom(screen: str) -> list[str]:
    return [line.rstrip() for line in screen.split("\n") if line.strip()][-40:]


def at_prompt(screen: str) -> bool:
    """Whether the input box shows: a prompt mark under a rule, and another rule below."""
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
    if not numbered and not any(re.search(_KEYS, row, re.I) for row in rows[-3:]):
        return None
    chosen = [i for i, row in enumerate(rows) if re.match(_CHOICE, row)]
    end = (numbered or chosen or [len(rows)])[-1]
    top = max((i for i, row in enumerate(rows[:end]) if _RULE in row), default=max(end - 3, -1))
    return one_line(rows[top + 1].strip("│ ")) if top + 1 < end else ""


def screen_claim(screen: str, started_at: float) -> Claim:
    """The state on the screen of an agent with no conversation, or an unknown config folder."""
    heading, rows = dialog(screen), _bottom(screen)
    guess = Claim(Source.SCREEN, State.WAITING, started_at, certain=False)
    if heading is not None and any(row.startswith(_REPLY) for row in rows):
        asks = any(re.search("Do you want to|Would you like to", row) for row in rows)
        reason = Reason.PERMISSION if asks else Reason.DIALOG
        return guess._replace(reason=reason, detail=heading, note="a dialog")
    if at_prompt(screen) and any("esc to interrupt" in row for row in rows[-2:]):
        return guess._replace(state=State.RUNNING, note="the offer to interrupt")
    if heading is not None:
        note = "a dialog, before any conversation"
        return Claim(Source.SCREEN, State.WAITING, started_at, Reason.STARTUP, heading, note)
    if at_prompt(screen):
        fresh = None if any(row.startswith(_REPLY[:2]) for row in rows) else Reason.READY
        return guess._replace(state=State.IDLE, reason=fresh, note="the input box")
    return Claim(Source.SCREEN, State.UNKNOWN, started_at, note="neither a dialog nor a prompt")


def add_screen_claims(observations: list[Observation], context: ScanContext) -> list[Observation]:
    """Read the panes of those agents, and only those, that have no better evidence."""
    panes = {
        observation.id: pane
        for observation in observations
        if observation.process and not observation.headless and _needs_screen(observation)
        if (pane := context.pane_of(observation.process.pid))
    }
    shown = context.screens(panes.values())
    screens = {id: shown.get(pane, "") for id, pane in panes.items()}
    return [_with_screen(o, screens[o.id]) if o.id in screens else o for o in observations]


def _needs_screen(observation: Observation) -> bool:
    usable = [claim for claim in observation.claims if claim.state is not State.UNKNOWN]
    return all(claim.source is Source.TRANSCRIPT and claim.call for claim in usable)


def _with_screen(observation: Observation, screen: str) -> Observation:
    assert observation.process
    if all(claim.state is State.UNKNOWN for claim in observation.claims):
        shown = screen_claim(screen, observation.process.started_at)
        return observation._replace(claims=(*observation.claims, shown))
    if dialog(screen) is None:
        return observation
    # A transcript cannot tell a tool call that runs from one that waits for permission.
    asking = (
        c._replace(state=State.WAITING, note=f"{c.note}, and a dialog") if c.call else c
        for c in observation.claims
    )
    return observation._replace(claims=tuple(asking))
