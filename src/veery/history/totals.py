"""Sums up the recorded requests."""

import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from veery.model.usage import Quota, Totals

_COST = "coalesce(requests.own_cost, estimate)"
_SUMS = f"""model, total(input), total(output), total(cache_read), total(cache_write),
    sum({_COST}), max({_COST} is null)"""
_QUARTER_S = 900  # of an hour: every time zone's days begin at one
_GROUPS = {
    "day": f"cast(at / {_QUARTER_S} as integer)",
    "project": "project",
    "branch": "project, coalesce(nullif(requests.branch, ''), sessions.branch)",
    "agent": "program",
    "model": "model",
}
GROUPINGS = tuple(_GROUPS)


class Row(NamedTuple):
    key: tuple[str, ...]  # for a branch, its project's path and its name
    totals: Totals


def _sum(parts: Iterable[Sequence[Any]]) -> Totals:
    """Each part is a row of `_SUMS`."""
    columns = list(zip(*parts, strict=True))
    if not columns:
        return Totals()
    models, *counts, costs, lacks_price = columns
    known = [cost for cost in costs if cost is not None]
    unpriced = {model for model, lacks in zip(models, lacks_price, strict=True) if lacks}
    new, output, read, written = (int(sum(column)) for column in counts)
    cost = round(sum(known), 8) if known else None
    return Totals(new, output, read, written, cost, tuple(sorted(unpriced)))


def grouped(
    database: sqlite3.Connection, by: str, since: float, program: str = ""
) -> tuple[list[Row], Totals]:
    """The rows, days in their order and all else by cost, and their sum."""
    found = database.execute(
        f"""select {_SUMS}, {_GROUPS[by]} from requests join sessions on sessions.id = session
        where at >= ? and ? in ('', program) group by {_GROUPS[by]}, model""",
        [since, program],
    ).fetchall()
    groups: dict[tuple[str, ...], list[Sequence[Any]]] = {}
    for row in found:
        key = (_day(row[7]),) if by == "day" else tuple(map(os.fsdecode, row[7:]))
        groups.setdefault(key, []).append(row[:7])
    rows = sorted(Row(key, _sum(parts)) for key, parts in groups.items())
    if by != "day":
        rows.sort(key=lambda row: (row.totals.cost_usd or 0, row.totals.tokens), reverse=True)
    return rows, _sum(row[:7] for row in found)


def _day(quarter: int) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(quarter * _QUARTER_S)) if quarter > 0 else ""


def of_sessions(database: sqlite3.Connection, sessions: Collection[int]) -> Totals:
    """Without what they have taken over from other conversations."""
    own = f"session in ({', '.join(map(str, sessions))}) and not is_copy"
    return _sum(database.execute(f"select {_SUMS} from requests where {own} group by model"))


def quotas(database: sqlite3.Connection, now: float) -> list[Quota]:
    """The subscriptions' windows that have not been reset since they were told of."""
    query = "select * from quotas where resets_at > ? order by program, folder, kind"
    found = database.execute(query, [now])
    return [Quota(*row[:4])._replace(config_dir=os.fsdecode(row[4])) for row in found]
