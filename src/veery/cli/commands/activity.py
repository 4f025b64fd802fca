"""Show what each worktree and team member is working on.

It shows this repository, and outside of one all that veery knows of. What is over 5 minutes old
is marked stale.

examples:
  veery activity
  veery activity --all --json
"""

import argparse

from veery.cli.activity_table import print_team, print_worktrees
from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.operations.activity import show_activity
from veery.system import checkout


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", "-a", action="store_true", help="every repository")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    worktrees, teams = show_activity(checkout.here(), everywhere=args.all, warn=args.warn)
    if args.json:
        found = {"worktrees": [w.json() for w in worktrees], "teams": [t.json() for t in teams]}
        print_json({**found, "warnings": args.warn})
        return
    print_worktrees(worktrees)
    for team in teams:
        print()
        print_team(team)
    if not worktrees:
        print('There is no activity yet. `veery broadcast "TEXT"` says what you are doing.')
