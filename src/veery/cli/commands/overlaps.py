"""List the files that two worktrees have both changed, and say which would conflict.

Commits, edits and untracked files all count. The trial merge touches no index, ref or working
file. Team members' files are compared by path.

examples:
  veery overlaps
  veery overlaps --json    with every pair
"""

import argparse
from collections import Counter

from veery.cli import table
from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.operations.activity import find_overlaps
from veery.system import checkout

_NAMED = 6
_VERDICTS = {
    True: ("would conflict", "red"),
    False: ("merges cleanly", "green"),
    None: ("same path", "yellow"),
}


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "a folder of the repository (default: the current one)"
    parser.add_argument("path", metavar="PATH", nargs="?", help=about)
    add_json(parser)


def _between(pairs: list[tuple[str, str]]) -> list[str]:
    """A row for each of a few pairs. Many get one, which names those that are in the most."""
    if len(pairs) <= _NAMED:
        return [" and ".join(pair) for pair in pairs]
    names = [name for name, _ in Counter(name for pair in pairs for name in pair).most_common()]
    is_all = len(pairs) == len(names) * (len(names) - 1) // 2
    which = "each two of" if is_all else f"{len(pairs):,} pairs among"
    more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
    return [f"{which} {', '.join(names[:_NAMED])}{more}"]


def run(args: argparse.Namespace) -> None:
    found = find_overlaps(checkout.here(args.path), args.warn)
    if args.json:
        print_json({"overlaps": [o.json() for o in found], "warnings": args.warn})
    elif found:
        pairs: dict[tuple[str, bool | None], list[tuple[str, str]]] = {}
        for path, (one, other), conflict in found:
            pairs.setdefault((path, conflict), []).append((one.label, other.label))
        rows = [
            [(path, "bold"), _VERDICTS[conflict], (text, "")]
            for (path, conflict), own in pairs.items()
            for text in _between(own)
        ]
        print(*table.layout(rows, table.terminal_width()), sep="\n")
    else:
        print("No two worktrees have changed the same file.")
