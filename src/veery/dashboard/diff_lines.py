"""Draws the rows of a diff. Control characters are shown as escapes, so that none hides code."""

import os
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text

from veery.dashboard.diff_rows import Code, Heading, Listed, Row
from veery.dashboard.palette import Palette
from veery.model.text import visible
from veery.operations.diff import Change, Diff

if TYPE_CHECKING:
    from rich.syntax import Syntax

_BOLD = Style(bold=True)
_HIGHLIGHTED_UP_TO = 1000  # characters in a line
_FILES_IN_A_DIALOG = 200


def _safe(text: str) -> str:
    text = text.expandtabs(4).replace("\n", "\\n")
    return text if text.isprintable() else visible(text)


def _counts(change: Change, colours: Palette, width: int = 0) -> Text:
    if change.added is None:
        return Text("binary".center(2 * width + 2), colours.muted)
    added, removed = f"+{change.added}".rjust(width), f" -{change.removed}".ljust(width + 2)
    return Text.assemble((added, colours.good), (removed, colours.bad))


def listed(change: Change, colours: Palette) -> Text:
    return Text.assemble(_counts(change, colours, 5), _safe(change.path))


def file_list(found: Diff, colours: Palette) -> Text:
    rows = [listed(change, colours) for change in found.files[:_FILES_IN_A_DIALOG]]
    more = len(found.files) - len(rows)
    return Text("\n").join([*rows, *[Text(f"and {more} more", colours.muted)] * bool(more)])


@lru_cache(maxsize=256)
def highlighter(name: str, *, dark: bool) -> "Syntax":
    """For a file of that name. The first call is slow."""
    from rich.syntax import Syntax

    lexer, theme = Syntax.guess_lexer(name), "ansi_dark" if dark else "ansi_light"
    return Syntax("", lexer, theme=theme)


def draw(row: Row, found: Diff, columns: range, colours: Palette, *, dark: bool) -> Text:
    """`columns` are the characters that are in view, of a row that can be longer."""
    if isinstance(row, Listed):
        return listed(found.files[row.file], colours)[columns.start :]
    if isinstance(row, Heading):
        change, note = found.files[row.file], (f"  {_safe(row.note)}", colours.muted)
        title = Text.assemble((_safe(change.path), _BOLD), "  ", _counts(change, colours), note)
        return title[columns.start :]
    if not isinstance(row, Code):
        return Text(f"     ┃ {_safe(row.text)[columns.start :]}", colours.attention)
    line = row.line
    if not line.is_code:
        return Text(_safe(line.text)[columns.start :], colours.accent)
    text = _safe(line.text[1 : columns.stop + _HIGHLIGHTED_UP_TO])
    syntax = highlighter(os.path.basename(found.files[row.file].path), dark=dark)
    code = syntax.highlight(text)[: len(text)] if len(text) < _HIGHLIGHTED_UP_TO else Text(text)
    sign = {"+": colours.good, "-": colours.bad}.get(line.sign, colours.muted)
    number = f"{line.new or line.old:>4} "
    return Text.assemble((number, colours.muted), (line.sign, sign), code[columns.start :])
