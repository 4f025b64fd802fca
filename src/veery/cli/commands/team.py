"""Share activity with colleagues, over a branch of the project's git remote.

Nothing is shared until you join. The watcher then syncs every 30 seconds.

examples:
  veery team join               say what will be shared, and ask
  veery team join --name dana --yes
  veery team status             the others, as of the last sync
  veery team sync               exchange now
  veery team leave              stop, and take your file off the branch
"""

import argparse
import time

from veery.cli.activities import print_team
from veery.cli.options import add_json
from veery.cli.output import confirm, print_json, tell, warn
from veery.model.checkout import Checkout
from veery.model.errors import UsageError, VeeryError
from veery.model.text import plain
from veery.overview.fleet import current_fleet
from veery.sharing import worktrees
from veery.sharing.store import Warn
from veery.sharing.team import join_leave, sync
from veery.sharing.team.status import status
from veery.watcher import control

_SHARED = """As {name}, veery will push to the branch {branch} of {remote} ({url}).
Whoever can read that remote will see, for each worktree of this repository:
  its folder's name and its branch, and whether an agent is working there
  the latest skill with its arguments, and the broadcast
  the names of the files that are changed or new
It never shares prompts, replies, files' contents, absolute paths or credentials in a URL."""


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("join", "status", "sync", "leave"), default="status")
    add("-y", "--yes", action="store_true", help="do not ask")
    add("--name", dest="member", metavar="NAME", help="for join (default: USER@HOST)")
    add("--remote", default="", help="for join (default: origin, or the only one)")
    add("--branch", default="", help="for join (default: veery-team)")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.action != "join" and (args.member or args.remote or args.branch):
        raise UsageError("--name, --remote and --branch are for `veery team join`")
    place = worktrees.require_git(worktrees.here())
    warnings: list[str] = []
    failure, absent = None, f"{place.project} has joined no team. `veery team join` does that."
    if args.action == "join" and not _join(args, place, warnings.append):
        tell("Nothing was shared.")
        return 1
    if args.action == "leave" and join_leave.leave(place, warnings.append):
        absent = f"{place.project} has left the team."
    if args.action == "sync":
        sync.require(place, warnings.append)
        try:
            sync.sync(place, current_fleet().agents, warnings.append)
        except VeeryError as error:
            failure = error
    team = status(place, time.time(), warnings.append)
    warnings = list(dict.fromkeys(warnings))
    if team["joined"]:
        control.ensure()
    if args.json:
        print_json({"version": 1, **team, "warnings": warnings})
    elif team["joined"]:
        print_team(team | {"error": None} if failure else team, time.time())
    else:
        print(plain(absent))
    warn(warnings)
    if failure:
        raise VeeryError(failure.cause, failure.fix)
    return 0


def _join(args: argparse.Namespace, place: Checkout, note: Warn) -> bool:
    joined = join_leave.propose(place, args.member, args.remote, args.branch, note)
    tell(_SHARED.format(**joined._asdict()))
    if not (args.yes or confirm("Join?")):
        return False
    join_leave.join(place, joined, current_fleet().agents, note)
    return True
