"""Turns a terminal's screen into a tree for the page, as `markup` does with Markdown."""

from collections.abc import Iterator
from functools import lru_cache

from rich.color import Color
from rich.color_triplet import ColorTriplet
from rich.style import Style
from rich.terminal_theme import DIMMED_MONOKAI
from rich.text import Text

from veery.model.text import coloured
from veery.web.markup import Node

_INK, _PAPER = ColorTriplet(226, 228, 233), ColorTriplet(19, 21, 26)  # as `.screen` has them
_MIN_CONTRAST = 4.6


def screen(shown: str) -> list[Node]:
    """A pane's rows, in their colours. Of many empty ones, two are left."""
    rows: list[Text] = []
    for row in Text.from_ansi(coloured(shown).strip("\n")).split("\n"):
        if any(each.plain.strip() for each in (*rows[-2:], row)):
            rows.append(row)
    return list(_runs(Text("\n").join(rows)))


def _runs(text: Text) -> Iterator[Node]:
    at = 0
    for start, end, style in text.spans:
        yield text.plain[at:start]
        yield ["span", {"style": _css(style)}, text.plain[start : (at := end)]]
    yield text.plain[at:]


@lru_cache(maxsize=1024)
def _css(style: Style) -> dict[str, str]:
    ink, paper = _rgb(style.color, _INK), _rgb(style.bgcolor, _PAPER)
    ink, paper = (paper, ink) if style.reverse else (ink, paper)
    css = {"color": _readable(_blend(ink, paper, 0.4 * bool(style.dim)), paper).hex}
    css |= {"background": paper.hex} if paper != _PAPER else {}
    return css | ({"fontWeight": "700"} if style.bold else {})


def _rgb(colour: Color | None, default: ColorTriplet) -> ColorTriplet:
    return default if colour is None or colour.is_default else colour.get_truecolor(DIMMED_MONOKAI)


def _blend(one: ColorTriplet, other: ColorTriplet, share: float) -> ColorTriplet:
    return ColorTriplet(*(round(a + (b - a) * share) for a, b in zip(one, other, strict=True)))


def _readable(ink: ColorTriplet, paper: ColorTriplet) -> ColorTriplet:
    """The agent may have chosen its colours for a light terminal."""
    extreme = ColorTriplet(*[255 * (_luminance(paper) < 0.18)] * 3)
    for step in range(11):
        blend = _blend(ink, extreme, step / 10)
        darker, lighter = sorted((_luminance(blend), _luminance(paper)))
        if (lighter + 0.05) / (darker + 0.05) >= _MIN_CONTRAST:
            break
    return blend


def _luminance(colour: ColorTriplet) -> float:
    """As WCAG defines it."""
    linear = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.normalized
    )
    return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))
