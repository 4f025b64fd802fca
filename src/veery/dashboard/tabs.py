"""Draws each tab of the detail pane from its command's JSON, which may be another host's."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from veery.dashboard.palette import Palette
from veery.model import loose
from veery.model.loose import Json
from veery.model.states import State
from veery.model.text import one_line, plain
from veery.model.times import duration, parse_iso, span

_BOLD = Style(bold=True)
_MOST_LINES = 1500
_MOST_TEXT = 100_000
_SHOWN_SPANS = 30


def _words(source: Json, key: str) -> str:
    return plain(loose.text(source, key)[:_MOST_TEXT]).expandtabs(4)


def _screen(found: Json, colours: Palette, width: int) -> Text:
    if found.get("screen") is None:
        return Text("It is in no tmux pane.", colours.muted)
    parts = re.split(r"(\x1b\[[0-9;:]*m)", loose.text(found, "screen"))
    only_colours = "".join(part if n % 2 else plain(part) for n, part in enumerate(parts))
    text = Text.from_ansi(only_colours)
    text.spans = [part._replace(style=_on_theme(part.style)) for part in text.spans]
    return text


def _on_theme(style: Style | str) -> Style | str:
    """The terminal's default colours become the theme's."""
    if isinstance(style, str):
        return style
    front, back = (None if c and c.is_default else c for c in (style.color, style.bgcolor))
    return style.without_color + Style(color=front, bgcolor=back)


def options(dialog: Json) -> list[str]:
    offered = dialog.get("options")
    return [one_line(str(option), 400) for option in offered] if isinstance(offered, list) else []


def _conversation(found: Json, colours: Palette, width: int) -> Text:
    dialog = loose.table(found, "dialog")
    numbered = [f"  {number}. {option}" for number, option in enumerate(options(dialog), 1)]
    parts = (
        ("Asks", colours.attention, "\n".join([_words(dialog, "text"), *numbered])),
        ("Prompt", colours.accent, _words(found, "prompt")),
        ("Reply", colours.calm, _words(found, "reply")),
    )
    told = [Text.assemble((name, style + _BOLD), "\n", text) for name, style, text in parts if text]
    return Text("\n\n").join(told) or Text("No conversation yet.", colours.muted)


def changed_files(found: Json, colours: Palette) -> Text:
    rows = [
        Text.assemble(
            (f"+{change.get('added') or 0}".rjust(5), colours.good),
            (f" -{change.get('removed') or 0}".ljust(7), colours.bad),
            one_line(loose.text(change, "path")),
        )
        for change in loose.tables(found, "files")[:_MOST_LINES]
    ]
    return Text("\n").join(rows)


def _diff(found: Json, colours: Palette, width: int) -> Text:
    base = one_line(loose.text(found, "base"))
    if not loose.tables(found, "files"):
        return Text(f"No changes against {base}.", colours.muted)
    styles = {"+": colours.good, "-": colours.bad, "@": colours.accent, "d": _BOLD}
    rows = _words(found, "diff").split("\n")
    shown = [
        Text(f"\n{row}" if row.startswith("diff ") else row, styles.get(row[:1], ""))
        for row in rows[:_MOST_LINES]
        if not re.match(r"index |--- (a/|/dev/)|\+\+\+ (b/|/dev/)", row)
    ]
    if len(rows) > _MOST_LINES or len(loose.text(found, "diff")) > _MOST_TEXT:
        shown.append(Text("… `veery diff` prints the rest.", colours.muted))
    heading = Text(f"Against {base}", colours.muted)
    return Text("\n").join([heading, changed_files(found, colours), *shown])


def _why(found: Json, colours: Palette, width: int) -> Text:
    parts = [Text(_words(found, "rule") + "\n", _BOLD)]
    for piece in loose.tables(found, "evidence"):
        age, state = loose.number(piece, "age_seconds"), loose.text(piece, "state")
        says = one_line(": ".join(filter(None, (state, loose.text(piece, "reason")))))
        style = colours.of(State(state)) if state in list(State) else colours.muted
        note = " · ".join(filter(None, (_words(piece, "note"), _words(piece, "detail"))))
        parts.append(
            Text.assemble(
                (f"{_words(piece, 'source'):<11}", colours.accent),
                (f"{'' if age is None else span(age):>4}  ", colours.muted),
                (f"{says}  " if says else "", style),
                note,
            )
        )
    return Text("\n").join(parts)


def _timeline(found: Json, colours: Palette, width: int) -> Text:
    looks = {  # each has a shape of its own, for terminals without colour
        "working": ("█", colours.good),
        "blocked": ("▓", colours.attention),
        "failed": ("▚", colours.bad),
        "done": ("▒", colours.calm),
        "idle": ("░", colours.muted),
    }
    spans = [
        (
            one_line(loose.text(s, "phase")),
            parse_iso(s.get("start")),
            loose.number(s, "seconds") or 0,
        )
        for s in loose.tables(found, "spans")
    ]
    total, passed, bar = sum(seconds for *_, seconds in spans) or 1, 0.0, Text()
    rows = []
    for phase, start, seconds in spans:
        block, style = looks.get(phase, ("·", colours.muted))
        passed += seconds
        bar.append(block * (round(passed / total * width) - bar.cell_len), style)
        clock = time.strftime("%H:%M:%S", time.localtime(start or 0))
        label = (f"{block} {phase:<11}", style)
        rows.append(Text.assemble((f"{clock}  ", colours.muted), label, duration(seconds)))
    worked, waited = (loose.number(found, f"{key}_seconds") or 0 for key in ("worked", "waited"))
    totals = Text.assemble(
        (f"worked {duration(worked)}", colours.good + _BOLD),
        "   ",
        (f"waited for you {duration(waited)}", colours.attention + _BOLD),
    )
    axis = Text(f"{duration(total)} ago".ljust(width - 3) + "now\n", colours.muted)
    return Text("\n").join([totals, bar, axis, *rows[: -_SHOWN_SPANS - 1 : -1]])


class Tab(NamedTuple):
    title: str
    command: str
    draw: Callable[[Json, Palette, int], Text]
    every: float  # seconds from one reading to the next, while the agent works
    wraps: bool = True


TABS = (
    Tab("Pane", "peek --screen", _screen, 0.5, wraps=False),
    Tab("Conversation", "peek", _conversation, 3),
    Tab("Diff", "diff", _diff, 5, wraps=False),
    Tab("Why", "why", _why, 2),
    Tab("Timeline", "timeline", _timeline, 5),
)
