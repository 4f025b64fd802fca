"""Prints worktrees and team members, for `activity` and `team`."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from veery.cli import table
from veery.cli.console import styled
from veery.model.checkout import Checkout
from veery.model.sharing import Activity, Loop, files_text
from veery.model.states import ICONS, State
from veery.model.text import one_line
from veery.model.times import ago
from veery.operations.activity import WorktreeStatus
from veery.operations.team import TeamStatus


class _Row(NamedTuple):
    name: str
    branch: str | None
    state: State
    activity: Activity
    files: Sequence[str] = ()
    loop: Loop | None = None


def _print(entries: Sequence[_Row]) -> None:
    headings = []
    for name, branch, state, done, *_ in entries:
        doing = "no agent" if state is State.STOPPED else f"{ICONS[state]} {state}"
        age = ago(done.updated_at, time.time())
        when = (f"{age} (stale)", "yellow") if done.stale else (age, "dim")
        headings.append([(name, "bold"), (branch or "", "dim"), (doing, ""), when])
    for heading, row in zip(table.layout(headings, table.terminal_width()), entries, strict=True):
        files = files_text(row.files or row.activity.modified_files)
        lines = (
            row.activity.broadcast and f"“{row.activity.broadcast}”",
            row.activity.skill_text,
            ": ".join(filter(None, (row.loop.label, row.loop.task))) if row.loop else "",
            files and f"files: {files}",
        )
        print(heading, *(f"    {one_line(line, 600)}" for line in lines if line), sep="\n")


def print_worktrees(worktrees: Sequence[WorktreeStatus]) -> None:
    several = len({each.place.project_path for each in worktrees}) > 1

    def name(place: Checkout, own: bool) -> str:
        prefix = f"{place.project}/" * (several and place.project != place.label)
        return f"{prefix}{place.label}{' (here)' * own}"

    named = ((name(each.place, each.own), each) for each in worktrees)
    _print([_Row(n, w.place.branch, w.state, w.activity, (), w.loop) for n, w in named])


def print_team(status: TeamStatus) -> None:
    (place, joined, team), now = status, time.time()
    assert joined
    synced = f"synced {ago(team.synced_at, now)}" if team.synced_at else "not synced yet"
    heading = f"Team of {place.project}, as {joined.name} on {joined.remote}/{joined.branch}"
    print(styled(one_line(f"{heading}: {synced}", 400), "bold"))
    if team.error:
        print(styled(one_line(f"The last try failed: {team.error}", 400), "yellow"))
    rows = [
        _Row(f"{m.name}/{c.id}", c.branch, State(m.status(c, now)), c.activity.aged(now), c.files)
        for m in team.members
        for c in m.changes
    ]
    _print(rows)
    for member in team.members:
        if not member.changes:
            print(f"{member.name}  no worktrees")
    if not team.members and team.synced_at:
        print("Nobody else has joined.")
