"""Mark finished or failed turns as seen, so that they no longer need you.

A blocked agent needs you until it is answered.

examples:
  veery seen shop-25
  veery seen --all
"""

import argparse

from veery.model.errors import UsageError
from veery.operations.notes import mark_seen
from veery.operations.targets import find_agents


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", metavar="TARGET", nargs="*", help="the agents")
    parser.add_argument("--all", action="store_true", help="every agent")


def run(args: argparse.Namespace) -> None:
    if bool(args.targets) == args.all:
        raise UsageError("name the agents, or pass --all", "For example: veery seen --all")
    mark_seen(find_agents(args.targets))
