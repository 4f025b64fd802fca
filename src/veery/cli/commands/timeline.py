"""Show how long an agent worked, and how long it waited for you.

The watcher keeps this record, so there is none of the time in which it did not run.

examples:
  veery timeline shop-25
  veery timeline shop-25 --hours 12 --json
"""

import argparse
import time

from veery.cli import table
from veery.cli.options import add_json, add_target, positive_argument
from veery.cli.output import print_json
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import resolve
from veery.model.times import duration, parse_iso
from veery.overview import timeline


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument(
        "--hours", type=positive_argument, default=timeline.HOURS, help="how far back (default: 4)"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    fleet = scan_fleet()
    agent = resolve(fleet, args.target)
    found = timeline.of(agent, fleet.now, args.hours)
    if args.json:
        print_json({"version": 1, "id": agent.id, "name": agent.name, **found})
        return 0
    rows = [
        [
            (time.strftime("%H:%M:%S", time.localtime(parse_iso(part["start"]))), "dim"),
            (part["phase"], ""),
            (duration(part["seconds"]), ""),
        ]
        for part in found["spans"]
    ]
    worked, waited = duration(found["worked_seconds"]), duration(found["waited_seconds"])
    print(*table.layout(rows), f"worked {worked}, waited for you {waited}", sep="\n")
    return 0
