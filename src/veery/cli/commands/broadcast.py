"""Tell other agents, and your team, what this worktree is working on.

The message replaces the one before. `veery activity` shows them all.

examples:
  veery broadcast "Adding OAuth"
  veery broadcast --clear
"""

import argparse
import sys
import time

from veery.cli.options import add_json
from veery.cli.output import print_json, warn
from veery.model.errors import UsageError
from veery.model.text import one_line
from veery.sharing import worktrees
from veery.watcher.announcing import announce


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="MESSAGE", nargs="*", help="or - for standard input")
    parser.add_argument("--clear", action="store_true", help="take the message away")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    message, clear = " ".join(args.words), args.clear
    if message == "-":
        message = sys.stdin.buffer.read(1 << 16).decode("utf-8-sig", "replace").strip()
        if message == "--clear":  # as the slash command passes it on
            message, clear = "", True
    if clear == bool(one_line(message)):
        raise UsageError("give a message, or --clear" + ", but not both" * clear)
    place = worktrees.here()
    warnings: list[str] = []
    result = announce(place, message, warnings.append)
    if args.json:
        print_json({"version": 1, "path": place.worktree, **result.shown(time.time())})
    else:
        name = one_line(worktrees.label(place))
        print(f"{name} has no broadcast now." if clear else f"{name} says: {result.broadcast}")
    warn(dict.fromkeys(warnings))
    return 0
