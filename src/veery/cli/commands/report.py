"""Give a state to a program that veery has no adapter for.

The entry goes stale unless it is reported again within `stale_after_minutes`.

examples:
  veery report running --id deploy
  veery report waiting_for_input --id deploy --reason question --detail "To production?"
  veery report --end --id deploy
"""

import argparse

from veery.cli.options import parse_state
from veery.model.errors import UsageError
from veery.model.states import Reason
from veery.operations import report as reports


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("state", metavar="STATE", nargs="?", type=parse_state, help="such as running or idle")
    add("--id", help="tells it from others in the session (default: `default`)")
    add("--session", metavar="NAME", help="a tmux session (default: this one, else `default`)")
    add("--reason", choices=[reason.value for reason in Reason], metavar="R", help="such as done")
    add("--detail", metavar="TEXT", default="", help="what it does, or waits for")
    add("--end", action="store_true", help="remove the entry")


def run(args: argparse.Namespace) -> None:
    if args.state is None and not args.end:
        raise UsageError("give a STATE, or --end", "For example: veery report running --id build")
    if args.end:
        reports.end_report(session=args.session, id=args.id, warn=args.warn)
    else:
        about = {"session": args.session, "id": args.id, "detail": args.detail, "warn": args.warn}
        reports.report(args.state, reason=args.reason and Reason(args.reason), **about)
