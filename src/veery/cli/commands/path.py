"""Print the folder of an agent's worktree.

For an agent without one, that is the folder that it runs in.

examples:
  cd "$(veery path tax)"
"""

import argparse
import os
import sys

from veery.cli.options import add_json, add_target, report
from veery.operations.targets import find_agent
from veery.operations.topics import folder_of


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    folder = folder_of(agent := find_agent(args.target, args.warn))
    if args.json or sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        report(args, agent, folder, path=folder)
    else:
        sys.stdout.buffer.write(os.fsencode(f"{folder}\n"))  # exact, for `cd`
