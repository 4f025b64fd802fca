"""Lays out columns of text for a terminal, counting in cells."""

import shutil
import sys
from collections.abc import Sequence

from veery.cli.console import styled
from veery.model.text import one_line

Cell = tuple[str, str]  # the text and its style
_GAP = "  "


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def cells(text: str) -> int:
    if text.replace("…", "").replace("·", "").isascii():
        return len(text)
    from wcwidth import wcswidth  # it takes a fifth as long as a search of the history

    return max(wcswidth(text), 0)


def cut(text: str, width: int | None) -> str:
    if width is None or cells(text) <= width:
        return text
    text = text[: max(width, 0)]
    while text and cells(text) >= width:
        text = text[:-1]
    return text + "…"


def layout(rows: Sequence[Sequence[Cell]], width: int | None = None) -> list[str]:
    """One line for each row. To fit `width`, the widest columns give way."""
    texts = [[one_line(text, 500) for text, _ in row] for row in rows]
    widths = [max(map(cells, column)) for column in zip(*texts, strict=True)]
    while width and sum(w + len(_GAP) for w in widths if w) - len(_GAP) > width and max(widths) > 4:
        widths[widths.index(max(widths))] -= 1
    lines = []
    for row, row_texts in zip(rows, texts, strict=True):
        parts = []
        for (_, style), whole, size in zip(row, row_texts, widths, strict=True):
            text = cut(whole, size)
            parts += [styled(text, style) + " " * (size - cells(text))] if size else []
        lines.append(_GAP.join(parts).rstrip())
    return lines


def print_fields(fields: Sequence[tuple[str, object]]) -> None:
    """Labels and their values, without the empty ones."""
    rows = [[(label, "dim"), (str(value), "")] for label, value in fields if value]
    print(*layout(rows), sep="\n")
