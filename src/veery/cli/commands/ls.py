"""List the agents, those that need you first.

examples:
  veery ls                      every live agent
  veery ls --state waiting      only those that are blocked
  veery ls --project . --all    this repository's, with those that stopped in the last hour
  veery ls --json               for scripts
"""

import argparse

from veery.cli.console import print_json
from veery.cli.options import add_json, parse_state
from veery.operations.ls import list_agents

_NONE = """No agents are running.
Start one in any terminal, such as `claude`, and it shows here: no set-up is needed.
`veery spawn NAME` starts one in tmux, and `veery demo` lets you try veery without any."""


def arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--all", "-a", action="store_true", help="add those that stopped lately")
    parser.add_argument(
        "--state", metavar="S", type=parse_state, action="append", help="only in this state"
    )
    parser.add_argument("--project", metavar="PATH", help="only this repository's, or folder's")
    parser.add_argument("--tag", metavar="T", action="append", help="only workers with this tag")
    parser.add_argument("--hosts", action="store_true", help="also ask the config's `hosts`, once")


def run(args: argparse.Namespace) -> None:
    listing = list_agents(
        stopped=args.all,
        states=args.state or (),
        tags=args.tag or (),
        project=args.project,
        hosts=args.hosts,
    )
    if args.json:
        print_json(listing.json())
    elif listing.fleet.agents:
        from veery.cli.agent_table import print_agents, print_limits

        print_agents(listing.fleet.agents, listing.fleet.now)
        print_limits(listing.fleet)
    else:
        print("No agents match. `veery ls --all` lists every one." if listing.unfiltered else _NONE)
    if listing.lost and not args.json:
        from veery.model.wording import lost_text

        print(f"{lost_text(listing.lost)}: `veery resume --all`")
    args.warn(*listing.fleet.warnings)
