"""List the files that two worktrees have both changed, and say which would conflict.

Commits, edits and untracked files all count. The trial merge touches no index, ref or working
file. Team members' files are compared by path.

examples:
  veery overlaps
  veery overlaps --json
"""

import argparse

from veery.cli import table
from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.operations.activity import find_overlaps
from veery.system import checkout

_VERDICTS = {
    True: ("would conflict", "red"),
    False: ("merges cleanly", "green"),
    None: ("same path", "yellow"),
}


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "a folder of the repository (default: the current one)"
    parser.add_argument("path", metavar="PATH", nargs="?", help=about)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    found = find_overlaps(checkout.here(args.path), args.warn)
    if args.json:
        print_json({"overlaps": [o.json() for o in found], "warnings": args.warn})
    elif found:
        rows = [
            [(path, "bold"), _VERDICTS[conflict], (f"{one.label} and {other.label}", "")]
            for path, (one, other), conflict in found
        ]
        print(*table.layout(rows, table.terminal_width()), sep="\n")
    else:
        print("No two worktrees have changed the same file.")
