"""Give a worker another name. Its id, branch and worktree stay.

examples:
  veery rename tax sales-tax
"""

import argparse

from veery.cli.driving import look, report
from veery.cli.options import add_json
from veery.operations.targets import workers_named
from veery.workers.names import rename


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a worker's whole name or id")
    parser.add_argument("new_name", metavar="NEW", help="unique within the project")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    [worker] = workers_named(look(), [args.name])
    rename(worker.id, args.new_name)
    renamed = worker._replace(name=args.new_name)
    report(args, renamed, f"renamed {worker.name} to {renamed.name}", old_name=worker.name)
    return 0
