"""Tell other agents, and your team, what this worktree is working on.

The message replaces the one before. `veery activity` shows them all.

examples:
  veery broadcast "Adding OAuth"
  veery broadcast --clear
"""

import sys
from typing import TYPE_CHECKING

from veery.cli.console import Warnings, print_json
from veery.model.errors import UsageError
from veery.model.text import one_line
from veery.operations.broadcast import broadcast
from veery.system import checkout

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
    from veery.cli.parser import parser_for

    args = parser_for("broadcast", sys.modules[__name__]).parse_args(argv)
    return _broadcast(" ".join(args.words), clear=args.clear, as_json=args.json)


def _broadcast(message: str, *, clear: bool = False, as_json: bool = False) -> int:
    if message == "-":
        message = sys.stdin.buffer.read(1 << 16).decode("utf-8-sig", "replace").strip()
        if message == "--clear":  # as the slash command passes it on
            message, clear = "", True
    if clear == bool(one_line(message)):
        raise UsageError("give a message, or --clear" + ", but not both" * clear)
    place = checkout.here()
    result = broadcast(place, message, Warnings())
    if as_json:
        print_json({"path": place.worktree, **result.json()})
    else:
        name = one_line(place.label)
        print(f"{name} has no broadcast now." if clear else f"{name} says: {result.broadcast}")
    return 0
