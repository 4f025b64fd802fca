"""Sums up the tokens and the cost of all programs' history."""

import os
import sqlite3
import time
from typing import NamedTuple

from veery.config.settings import Settings
from veery.history import database, totals
from veery.history.totals import GROUPINGS, Row
from veery.history.update import Update
from veery.model.errors import UsageError, Warn, ignore
from veery.model.loose import Json
from veery.model.times import iso
from veery.model.usage import ESTIMATES, Quota, Totals
from veery.operations.history import check_program
from veery.overview.places import placer

__all__ = ["GROUPINGS", "Report", "usage"]


class Report(NamedTuple):
    by: str
    since: float
    rows: list[Row]
    totals: Totals
    quotas: list[Quota]

    @property
    def label_names(self) -> list[str]:
        of_project = ["project", "project_path"] * (self.by in ("project", "branch"))
        return list(dict.fromkeys([*of_project, self.by]))

    def labels(self, row: Row) -> dict[str, str | None]:
        """What a row is about. None stands for what no log has told."""
        project = os.path.basename(row.key[0]).removesuffix(".git") or row.key[0]
        texts = [project, *row.key][-len(self.label_names) :]
        return {name: text or None for name, text in zip(self.label_names, texts, strict=True)}

    def json(self) -> Json:
        return {
            "by": self.by,
            "since": iso(self.since or None),
            "rows": [self.labels(row) | row.totals.json() for row in self.rows],
            "totals": self.totals.json(),
            "subscriptions": [quota.json() for quota in self.quotas],
            "note": ESTIMATES,
        }


def usage(
    by: str = "day",
    *,
    since: float = 0.0,
    agent: str = "",
    report: Warn = ignore,
    warn: Warn = ignore,
) -> Report:
    if by not in GROUPINGS:
        raise UsageError(f"the usage cannot be summed by {by!r}", f"Use {', '.join(GROUPINGS)}.")
    check_program(agent)
    settings = Settings.load(warn=warn)

    def work(index: sqlite3.Connection) -> Report:
        Update(index, settings, placer(), report=report, warn=warn).everything()
        rows, whole = totals.grouped(index, by, since, agent)
        return Report(by, since, rows, whole, totals.quotas(index, time.time()))

    return database.using(work, report, warn)
