"""Prints the fleet's digest: a bar for each agent, what has happened, and what waits for you."""

import itertools
import time
from collections import Counter

from veery.cli import table
from veery.cli.console import styled
from veery.model.phases import SHAPES
from veery.model.text import one_line
from veery.model.times import duration, moment, parse_iso
from veery.operations.timeline import Digest, Row

_STYLES = {
    "working": "green",
    "blocked": "yellow",
    "failed": "red",
    "limited": "red",
    "done": "blue",
}
_KINDS = {"finished": "blue", "landed": "green", "failed": "red", "limited": "red"}
_MAX_EVENTS = 40


def print_digest(digest: Digest) -> None:
    now, width = time.time(), table.terminal_width()
    since = moment(parse_iso(digest.since) or 0, now)
    if not digest.agents:
        print(f"Nothing has happened since {since}, and nothing waits for you.")
        return
    agents = Counter(kind for kind, _ in {(event.kind, event.id) for event in digest.events})
    totals = [f"{agents[kind]} {kind}" for kind in _KINDS if agents[kind]]
    totals += [f"{len(digest.waiting)} waiting for you"] * bool(digest.waiting)
    print(styled(f"Since {since}: {', '.join(totals) or 'no turn has ended'}", "bold"), end="\n\n")
    _print_bars(digest.agents, now, width or 100)
    events = digest.events[-_MAX_EVENTS:]
    rows = [
        [
            (moment(parse_iso(e.at) or 0, now), "dim"),
            (e.name, ""),
            (e.kind, _KINDS[e.kind]),
            (e.detail, ""),
        ]
        for e in events
    ]
    earlier = len(digest.events) - len(events)
    _section(
        "What happened" + f" (--json has {earlier} more before these)" * bool(earlier), rows, width
    )
    rows = [
        [
            (w.name, "bold"),
            (w.attention, _STYLES[w.attention]),
            (f"for {duration(w.seconds)}", ""),
            (w.detail, ""),
        ]
        for w in digest.waiting
    ]
    _section("What waits for you", rows, width)


def _section(heading: str, rows: list[list[table.Cell]], width: int | None) -> None:
    if rows:
        print("", styled(heading, "bold"), *table.layout(rows, width), sep="\n")


def _print_bars(rows: tuple[Row, ...], now: float, width: int) -> None:
    """They begin with the first that any agent has done."""
    several = len({row.project for row in rows}) > 1
    labels = [
        table.cut(one_line(f"{row.project}/" * several + row.name), width // 4) for row in rows
    ]
    margin = max(map(table.cells, labels)) + 2
    notes = [f"worked {duration(row.worked_seconds)}" for row in rows]
    size = max(width - margin - max(map(len, notes)) - 2, 10)
    begun = (
        parse_iso(s.start) or now
        for row in rows
        for s in row.spans
        if s.phase not in ("idle", "stopped")
    )
    start, used = min([*begun, now - 60]), set()
    for row, label, note in zip(rows, labels, notes, strict=True):
        phases = _cells(row, start, (now - start) / size, size)
        used |= {*phases}
        bar = "".join(_drawn(phase, len([*run])) for phase, run in itertools.groupby(phases))
        print(f"{label}{' ' * (margin - table.cells(label))}{bar}  {styled(note, 'dim')}")
    print(" " * margin + styled(moment(start, now).ljust(size - 3) + "now", "dim"))
    print(
        " " * margin + "  ".join(f"{_drawn(phase, 1)} {phase}" for phase in SHAPES if phase in used)
    )


def _drawn(phase: str, cells: int) -> str:
    return styled(SHAPES.get(phase, " ") * cells, _STYLES.get(phase, "dim"))


def _cells(row: Row, start: float, step_s: float, size: int) -> list[str]:
    """Each cell shows its longest phase. Even a short turn shows, beside hours of rest."""
    shares = [Counter[str]() for _ in range(size)]
    for phase, began, seconds in row.spans:
        first = ((parse_iso(began) or 0) - start) / step_s
        last = first + seconds / step_s
        for cell in range(max(int(first), 0), min(int(last) + 1, size) if phase in SHAPES else 0):
            share = min(last, cell + 1) - max(first, cell)
            shares[cell][phase] += round(1000 * share) + 1000 * (
                phase == "working" and seconds < step_s
            )
    return [share.most_common(1)[0][0] if share else "" for share in shares]
