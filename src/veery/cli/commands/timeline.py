"""Show what all agents have done and what waits for you, or how one spent its time.

The watcher keeps this record, so there is none of the time in which it did not run.

examples:
  veery timeline                    the last 12 hours
  veery timeline --since 22:00
  veery timeline shop-25 --hours 12 --json
"""

import argparse
import time

from veery.cli import table
from veery.cli.console import print_json
from veery.cli.digest import print_digest
from veery.cli.options import add_json, parse_positive, parse_time, report
from veery.model.codec import to_json
from veery.model.errors import UsageError
from veery.model.times import clock, duration, parse_iso
from veery.operations.targets import find_agent
from veery.operations.timeline import DIGEST_HOURS, HOURS, digest, timeline


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "a name, an id or its start, or a pane id (default: all agents)"
    parser.add_argument("target", metavar="TARGET", nargs="?", help=about)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--since", metavar="TIME", type=parse_time, help="such as 8h, 22:00 or yesterday")
    add("--hours", type=parse_positive, help="how far back (default: 12, and 4 for one agent)")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    hours = args.hours if args.since is None else (time.time() - args.since) / 3600
    if hours is not None and hours < 0:
        raise UsageError("--since is in the future")
    if args.target is not None:
        _of_one(args, hours or HOURS)
    elif args.json:
        print_json(to_json(digest(hours or DIGEST_HOURS, args.warn)))
    else:
        print_digest(digest(hours or DIGEST_HOURS, args.warn))


def _of_one(args: argparse.Namespace, hours: float) -> None:
    agent = find_agent(args.target)
    found = timeline(agent, hours)
    rows = [
        [(clock(parse_iso(start)), "dim"), (phase, ""), (duration(seconds), "")]
        for phase, start, seconds in found.spans
    ]
    if args.json:
        report(args, agent, "", **to_json(found))
    else:
        worked, waited = duration(found.worked_seconds), duration(found.waited_seconds)
        print(*table.layout(rows), f"worked {worked}, waited for you {waited}", sep="\n")
