"""What Codex shows in its pane's title and on its screen."""

import re

from veery.agents.codex import rollouts
from veery.agents.common import screens
from veery.model.evidence import Claim
from veery.model.states import Reason, State

_KEYS = (  # with the usual keys, and with any
    r"(?i)\benter\b.*\besc\b|press enter to|to clear notes \| "
    r"|press .{1,20} to confirm|\S (select|confirm|submit answer|submit all) [·|] \S"
)
_COVERS = {  # by the last row
    r"Save and close external editor": "that it waits for its editor",
    r"reverse-i-search:": "its history search",
    r"Browsing transcript · |.* · full transcript · |\S+ close · ": "its transcript view",
    r".* keep & next · ": "its list of warnings",
    r"\? help · .*│": "its list of agents",
}
_BOX = r"[›!]( |$)"
_BANNER = ">_ OpenAI Codex"
_RULE = "─{20}"
_STARTUP = (
    "Hooks need review|Folder access|Do you trust|Sign in with|Welcome to Codex|Update available"
    "|Resume a previous session|Fork a previous session|Choose working directory"
)


def thread_in(title: str) -> str:
    """The start of the thread's id, if the title is set up to hold it."""
    found = re.findall(rf"(?:^|\s)({rollouts.ID})(?:\.\.\.|…)?(?= \||$)", title)
    return found[-1] if found else ""


def names(title: str, name: str) -> bool:
    parts = (re.sub(r"^[⠀-⣿] |(\.\.\.|…)$", "", part) for part in title.split(" | "))
    return any(part == name or (len(part) > 20 and name.startswith(part)) for part in parts if part)


def cover(rows: list[str]) -> str:
    """The name of a view that has the keyboard, and is no dialog."""
    bottom = [row for row in rows if row][-3:]
    is_split = sum("│" in row for row in bottom) == 3
    return screens.cover(bottom[-1:], _COVERS) or ("a side conversation" if is_split else "")


def has_dialog(rows: list[str]) -> bool:
    bottom = [row for row in rows if row][-3:]
    under_box = bottom[screens.last(bottom, _RULE) + 1 :]
    return bool(re.search(_KEYS, " ".join(under_box))) and not cover(rows)


def input_box(rows: list[str]) -> range:
    """The rows of the input box. It ends at a rule, or in a theme without rules at an empty row."""
    top = screens.last(rows, _BOX)
    if top < 0 or has_dialog(rows) or cover(rows):
        return range(0)
    ruled = screens.last(rows, _RULE)
    return range(top, ruled if ruled > top else [*rows, ""].index("", top))


def is_starting(screen: str) -> bool:
    """Whether Codex is starting: it draws a box with no status line before its start-up dialogs."""
    rows = screens.rows(screen)
    if has_dialog(rows) or _BANNER not in screen:
        return False
    footer = [row.strip() for row in rows[input_box(rows).stop :] if row.strip("─ ")]
    return all(re.match(r"\? for shortcuts|Waiting for startup", row) for row in footer)


def _dialog(rows: list[str]) -> Claim:
    marked = screens.last(rows, r"\s*› ")
    top = screens.last(rows[: max(marked, 0)], r"[^\s↑]") + 1
    block = [row.strip() for row in rows[top:] if row.strip()] or [""]
    if startup := next((row for row in block[:8] if re.match(rf"\W*({_STARTUP})", row)), ""):
        return screens.dialog(Reason.STARTUP, startup)
    if (asks := screens.last(block, r"Would you like to|Do you want to|Allow .*\?")) >= 0:
        command = next((row[2:] for row in block[asks:] if row.startswith("$ ")), "")
        return screens.dialog(Reason.PERMISSION, command)
    if 0 <= (counter := screens.last(block, r"Question \d+/\d+")) < len(block) - 1:
        return screens.dialog(Reason.QUESTION, block[counter + 1])
    if screens.last(block, "Implement this plan") >= 0:
        return screens.dialog(Reason.PLAN, "a plan is ready")
    above = "\n".join(rows[top : screens.last(rows, r"\s*(› )?1\. ")]).strip()
    return screens.dialog(Reason.DIALOG, above.rpartition("\n\n")[2].partition("\n")[0] or block[0])


def claim(title: str, screen: str) -> Claim | None:
    rows = screens.rows(screen)
    asks = re.match(r"\[ . \] Action Required", title)
    note = f"the title is {title!r}"
    if has_dialog(rows):
        shown = _dialog(rows)
        return screens.dialog(None) if asks and shown.reason is Reason.DIALOG else shown
    if asks:
        return screens.shows(State.WAITING, note)
    box = input_box(rows)
    # The spinner also turns at the end of its start, when no prompt stands under the banner yet.
    unasked = box and _BANNER in screen and screens.last(rows[: box.start], "› ") < 0
    spins = re.match("[⠀-⣿] (?!Starting)", title) and not unasked
    if spins or re.match(r"(. )?(Working|Thinking)( \||$)", title):
        return screens.shows(State.RUNNING, note)
    if re.match(r"Ready( \||$)", title):
        return screens.shows(State.IDLE, note)
    if any(" to interrupt)" in row for row in rows[max(box.start - 12, 0) : box.start]):
        return screens.shows(State.RUNNING, "the screen offers to interrupt")
    return screens.shows(State.IDLE, "the input box")._replace(certain=False) if box else None
