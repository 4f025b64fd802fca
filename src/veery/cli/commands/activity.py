"""Show what each worktree and team member is working on.

It shows this repository, and outside of one all that veery knows of. What is over 5 minutes old
is marked stale.

examples:
  veery activity
  veery activity --all --json
"""

import argparse
import os

from veery.cli.activities import print_team, print_worktrees
from veery.cli.options import add_json
from veery.cli.output import print_json, warn
from veery.model.agent import Fleet
from veery.model.checkout import Checkout
from veery.model.states import State
from veery.overview.fleet import current_fleet
from veery.sharing import mirror, store, view, worktrees
from veery.sharing.team import membership
from veery.sharing.team.status import status
from veery.system import checkout


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", "-a", action="store_true", help="every repository")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    own, fleet = worktrees.here(), current_fleet()
    warnings = list(fleet.warnings)
    mirror.write_due(warnings.append)
    places = _everywhere(own, fleet, warnings.append) if args.all or not own.common_dir else [own]
    entries = [
        view.entry(each, own, fleet.now, warnings.append)
        | {
            "agent_status": view.status_of(each, fleet.agents),
            "agents": [agent.name for agent in view.agents_in(each, fleet.agents)],
        }
        for place in places
        for each in worktrees.of(place)
    ]
    teams = [t for place in places if (t := status(place, fleet.now, warnings.append))["joined"]]
    warnings = list(dict.fromkeys(warnings))
    if args.json:
        print_json({"version": 1, "worktrees": entries, "teams": teams, "warnings": warnings})
    else:
        print_worktrees(entries, fleet.now, with_project=len(places) > 1)
        for team in teams:
            print()
            print_team(team, fleet.now)
        if not entries:
            print('There is no activity yet. `veery broadcast "TEXT"` says what you are doing.')
    warn(warnings)
    return 0


def _everywhere(own: Checkout, fleet: Fleet, note: store.Warn) -> list[Checkout]:
    shown = own.common_dir or any(view.of_worktree(own, fleet.now, note).values())
    places = [
        *([own] if shown else []),
        *(a.checkout for a in fleet.agents if a.checkout and a.state is not State.STOPPED),
        *map(checkout.locate, filter(os.path.isdir, store.subjects(store.ACTIVITY))),
        *(place for place, _ in membership.everywhere(note)),
    ]
    return sorted(
        {store.repository(place): place for place in places}.values(), key=lambda p: p[:2]
    )
