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

from veery.cli.activity_table import print_team
from veery.cli.console import confirm, fail, print_json, tell
from veery.cli.options import add_json
from veery.model.errors import UsageError, VeeryError
from veery.model.text import plain
from veery.operations import team
from veery.system import checkout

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
    place = checkout.here()
    failure, absent = None, f"{place.project} has joined no team. `veery team join` does that."
    if args.action == "join":
        proposed = team.propose_team(place, args.member, args.remote, args.branch, args.warn)
        tell(_SHARED.format(**proposed._asdict()))
        if not (args.yes or confirm("Join?")):
            raise VeeryError("Nothing was shared.", code="declined")
        team.join_team(place, proposed, args.warn)
    elif args.action == "leave" and team.leave_team(place, args.warn):
        absent = f"{place.project} has left the team."
    elif args.action == "sync":
        try:
            team.sync_team(place, args.warn)
        except VeeryError as error:
            if not team.cached_team(place).joined:
                raise
            failure = VeeryError(error.cause, error.fix, code=error.code)
    status = team.team_status(place, args.warn)
    if args.json:  # its `error` is the text of the last failure
        print_json({**status.json(), "warnings": args.warn})
    elif status.joined:
        print_team(status._replace(team=status.team._replace(error="")) if failure else status)
    else:
        print(plain(absent))
    return fail(failure, None) if failure else 0
