"""Reads Claude Code's input box and menus off its screen."""

import re

from veery.agents.protocols.driver import ScreenView
from veery.model.text import plain

_RULE = re.compile(r"─{3}.*─$")
_STYLE = re.compile(r"\x1b\[([0-9;:]*)m")
_COLOUR = re.compile(r"(?:^|(?<=;))[345]8;(?:5;\d+|2;\d+;\d+;\d+)")
_SIDE_PANEL = re.compile(r" +│.*")  # which a wide pane has beside a dialog
_NUMBERED = re.compile(r"\s*(❯)?\s*(\d+)\. (.*)")
_HINT = re.compile(r'Try ".*"|Press up to edit queued messages')  # without colour, nothing is dim


def view(screen: str) -> ScreenView:
    styled = screen.split("\n")
    rows = [plain(row).replace("\xa0", " ").rstrip() for row in styled]
    rules = [number for number, row in enumerate(rows) if _RULE.match(row)]
    if rules:
        top = rules[-2] + 1 if len(rules) > 1 else 0
        box, footer = rows[top : rules[-1]], rows[rules[-1] + 1 :]
        indented = [not row[:2].strip() for row in box]
        if top and box and box[0][:2].rstrip() in ("❯", ">", "!") and all(indented[1:]):
            return ScreenView(draft=_draft("\n".join(styled[top : rules[-1]])))
        # The start of a tall draft scrolls out of the box, or the box out of the pane.
        scrolled = "↑" in rows[top - 1] if top else sum(map(bool, footer)) <= 2
        if scrolled and any(box) and all(indented) and not _menu(footer):
            return ScreenView(draft="…" + "\n".join(box).strip())
    return _menu(rows) or ScreenView()


def _menu(rows: list[str]) -> ScreenView | None:
    rows = [_SIDE_PANEL.sub("", row) for row in rows]
    return _numbered_menu(rows) or _plain_menu(rows)


def _draft(box: str) -> str:
    """Hints and suggestions are dim, but for a first letter that the cursor stands on."""
    solid, under_cursor, has_hint = "", "", False
    dim = inverse = False
    for number, part in enumerate(_STYLE.split(box)):
        if number % 2:
            for code in _COLOUR.sub("-", part).split(";"):
                dim = code == "2" or (dim and code not in ("", "0", "22"))
                inverse = code == "7" or (inverse and code not in ("", "0", "27"))
        elif dim and solid:
            has_hint = has_hint or bool(part.strip())
        else:
            solid += part
            under_cursor += part if inverse else ""
    mark, text = plain(solid)[:1], plain(solid)[1:].strip()
    if mark == "!":  # shell mode, in which a prompt would run as a command
        return f"!{text}"
    return "" if _HINT.fullmatch(text) or (has_hint and text == under_cursor) else text


def _numbered_menu(rows: list[str]) -> ScreenView | None:
    """The last list on the screen that counts from 1 and has the mark."""
    options: list[str] = []
    selected, found = None, None
    for row in rows:
        if not (match := _NUMBERED.fullmatch(row)) or row.startswith("❯"):  # that is a past prompt
            continue
        if match[2] == "1":
            options, selected = [], None
        if int(match[2]) == len(options) + 1:
            selected = len(options) if match[1] else selected
            options.append(match[3])
            if selected is not None:
                found = ScreenView(None, tuple(options), selected)
    return found


def _plain_menu(rows: list[str]) -> ScreenView | None:
    """The rows next to the mark whose text starts in the same column."""
    marked = [number for number, row in enumerate(rows) if re.match(r" +❯ \S", row)]
    if not marked:
        return None
    first = last = marked[-1]
    column = rows[first].index("❯") + 2
    sibling = re.compile(rf" {{{column}}}\S")
    while first > 0 and sibling.match(rows[first - 1]):
        first -= 1
    while last + 1 < len(rows) and sibling.match(rows[last + 1]):
        last += 1
    return ScreenView(
        None, tuple(row[column:] for row in rows[first : last + 1]), marked[-1] - first
    )
