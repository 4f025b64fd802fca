"""Show how long an agent worked, and how long it waited for you.

The watcher keeps this record, so there is none of the time in which it did not run.

examples:
  veery timeline shop-25
  veery timeline shop-25 --hours 12 --json
"""

import argparse

from veery.cli import table
from veery.cli.options import add_json, add_target, parse_positive, report
from veery.model.codec import to_json
from veery.model.times import clock, duration, parse_iso
from veery.operations.targets import find_agent
from veery.operations.timeline import HOURS, timeline


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument(
        "--hours", type=parse_positive, default=HOURS, help="how far back (default: 4)"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_agent(args.target)
    found = timeline(agent, args.hours)
    rows = [
        [(clock(parse_iso(start)), "dim"), (phase, ""), (duration(seconds), "")]
        for phase, start, seconds in found.spans
    ]
    if args.json:
        report(args, agent, "", **to_json(found))
    else:
        worked, waited = duration(found.worked_seconds), duration(found.waited_seconds)
        print(*table.layout(rows), f"worked {worked}, waited for you {waited}", sep="\n")
