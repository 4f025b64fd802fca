"""Tell other agents, and your team, what this worktree is working on.

The message replaces the one before. `veery activity` shows them all.

examples:
  veery broadcast "Adding OAuth"
  veery broadcast --clear
"""

import sys
import time
from typing import TYPE_CHECKING

from veery.cli.output import print_json, warn
from veery.model.errors import UsageError
from veery.model.text import one_line
from veery.operations.broadcast import announce
from veery.sharing import worktrees

if TYPE_CHECKING:
    from argparse import ArgumentParser


def arguments(parser: "ArgumentParser") -> None:
    parser.add_argument("words", metavar="MESSAGE", nargs="*", help="or - for standard input")
    parser.add_argument("--clear", action="store_true", help="take the message away")
    parser.add_argument("--json", action="store_true", help="print JSON")


def main(argv: list[str]) -> int:
    """A plain message does without argparse, since others wait for it."""
    if not any(word.startswith("-") and word != "-" for word in argv):
        return _broadcast(" ".join(argv))
    from veery.cli.parsing import parser_for

    args = parser_for("broadcast", sys.modules[__name__]).parse_args(argv)
    return _broadcast(" ".join(args.words), clear=args.clear, as_json=args.json)


def _broadcast(message: str, *, clear: bool = False, as_json: bool = False) -> int:
    if message == "-":
        message = sys.stdin.buffer.read(1 << 16).decode("utf-8-sig", "replace").strip()
        if message == "--clear":  # as the slash command passes it on
            message, clear = "", True
    if clear == bool(one_line(message)):
        raise UsageError("give a message, or --clear" + ", but not both" * clear)
    place = worktrees.here()
    warnings: list[str] = []
    result = announce(place, message, warnings.append)
    if as_json:
        print_json({"version": 1, "path": place.worktree, **result.shown(time.time())})
    else:
        name = one_line(worktrees.label(place))
        print(f"{name} has no broadcast now." if clear else f"{name} says: {result.broadcast}")
    warn(dict.fromkeys(warnings))
    return 0
