"""Prints worktrees and team members, for `activity` and `team`."""

from collections.abc import Sequence

from veery.cli import table
from veery.cli.output import styled
from veery.model import sharing
from veery.model.loose import Json
from veery.model.states import ICONS, State
from veery.model.text import one_line
from veery.model.times import ago, parse_iso


def _print(entries: Sequence[tuple[str, Json, Json]], now: float) -> None:
    """Each is a name, the worktree's fields, and its activity."""
    rows, below = [], []
    for name, about, activity in entries:
        state = State(about["agent_status"])
        when = ago(parse_iso(activity["updated_at"]), now) + " (stale)" * activity["stale"]
        rows.append(
            [
                (name, "bold"),
                (about["branch"] or "", "dim"),
                ("no agent" if state is State.STOPPED else f"{ICONS[state]} {state}", ""),
                (when, "yellow" if activity["stale"] else "dim"),
            ]
        )
        loop = about.get("ralph") or {}
        files = sharing.file_words(about.get("changed_files") or activity["modified_files"])
        lines = (
            activity["broadcast"] and f"“{activity['broadcast']}”",
            sharing.skill_words(activity),
            ": ".join(filter(None, (sharing.loop_words(loop), loop.get("task")))),
            files and f"files: {files}",
        )
        below.append([one_line(line, 600) for line in lines if line])
    for heading, more in zip(table.layout(rows, table.terminal_width()), below, strict=True):
        print(heading, *(f"    {line}" for line in more), sep="\n")


def print_worktrees(entries: Sequence[Json], now: float, with_project: bool) -> None:
    def name(entry: Json) -> str:
        prefix = f"{entry['project']}/" * (with_project and entry["project"] != entry["id"])
        return f"{prefix}{entry['id']}{' (here)' * entry['own']}"

    _print([(name(entry), entry, entry) for entry in entries], now)


def print_team(team: Json, now: float) -> None:
    synced = (
        f"synced {ago(parse_iso(team['synced_at']), now)}"
        if team["synced_at"]
        else "not synced yet"
    )
    heading = f"Team of {team['project']}, as {team['name']} on {team['remote']}/{team['branch']}"
    print(styled(one_line(f"{heading}: {synced}", 400), "bold"))
    if team["error"]:
        print(styled(one_line(f"The last try failed: {team['error']}", 400), "yellow"))
    entries = [
        (f"{member['name']}/{change['id']}", change, change["activity"])
        for member in team["members"]
        for change in member["changes"]
    ]
    _print(entries, now)
    for member in team["members"]:
        if not member["changes"]:
            print(f"{member['name']}  no worktrees")
    if not team["members"] and team["synced_at"]:
        print("Nobody else has joined.")
