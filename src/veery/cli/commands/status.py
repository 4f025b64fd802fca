"""Show one agent.

examples:
  veery status shop-25
"""

import argparse

from veery.cli.listing import print_agent
from veery.cli.options import add_json, add_target
from veery.cli.output import print_json, warn
from veery.fleet.targets import resolve
from veery.model import wire
from veery.overview.current import current


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    fleet = current()
    warn(fleet.warnings)
    agent = resolve(fleet, args.target)
    if args.json:
        print_json({"version": wire.VERSION, **wire.agent_json(agent)})
    else:
        print_agent(agent, fleet.now)
    return 0
