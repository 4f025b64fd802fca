"""Mark finished or failed turns as seen, so that they no longer need you.

A blocked agent needs you until it is answered.

examples:
  veery seen shop-25
  veery seen --all
"""

import argparse

from veery.fleet.attention import mark_seen
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import resolve
from veery.model.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", metavar="TARGET", nargs="*", help="the agents")
    parser.add_argument("--all", action="store_true", help="every agent")


def run(args: argparse.Namespace) -> int:
    if bool(args.targets) == args.all:
        raise UsageError("name the agents, or pass --all", "For example: veery seen --all")
    fleet = scan_fleet()
    mark_seen(fleet.agents if args.all else [resolve(fleet, target) for target in args.targets])
    return 0
