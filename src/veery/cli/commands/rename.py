"""Give a worker another name. Its id, branch and worktree stay.

examples:
  veery rename tax sales-tax
"""

import argparse

from veery.cli.options import add_json, report
from veery.operations.notes import rename
from veery.operations.targets import find_workers


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a worker's whole name or id")
    parser.add_argument("new_name", metavar="NEW", help="unique within the project")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    [worker] = find_workers([args.name], args.warn)
    renamed = rename(worker, args.new_name)
    report(args, renamed, f"renamed {worker.name} to {renamed.name}", old_name=worker.name)
