"""Give an agent another name. Its id, branch and worktree stay.

examples:
  veery rename tax sales-tax
  veery rename %3 review       the agent in that pane, whoever started it
"""

import argparse

from veery.cli.options import add_json, report
from veery.operations.notes import rename
from veery.operations.targets import find_exactly


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a whole name, an id or a pane id")
    parser.add_argument("new_name", metavar="NEW", help="unique within the project")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_exactly(args.name, args.warn)
    renamed = rename(agent, args.new_name)
    report(args, renamed, f"renamed {agent.name} to {renamed.name}", old_name=agent.name)
