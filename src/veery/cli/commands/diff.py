"""Show all changes in an agent's worktree against its base.

Commits, edits and untracked files are all included. It touches neither the index nor any file.

examples:
  veery diff tax
  veery diff ../shop-docs --stat      any worktree, whoever made it
"""

import argparse
import os
import sys

from veery.cli.console import print_json, styled, tell
from veery.cli.options import add_json
from veery.model.codec import to_json
from veery.model.text import plain
from veery.operations.diff import diff
from veery.operations.targets import find_agent_or_folder

_STYLES = (("diff ", "bold"), ("@@", "blue"), ("+", "green"), ("-", "red"), ("", ""))


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="an agent, or a worktree's path")
    parser.add_argument("--base", metavar="REF", default="", help="compare with this instead")
    parser.add_argument("--stat", action="store_true", help="only the files, with line counts")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    found = diff(find_agent_or_folder(args.target, args.warn), args.base)
    if args.json:
        print_json(to_json(found) | ({"diff": None} if args.stat else {}))
    elif not found.files:
        tell(f"No changes against {found.base}.")
    elif args.stat:
        for path, added, removed in found.files:
            print(f"{'binary' if added is None else f'+{added} -{removed}':>13}  {plain(path)}")
    elif not sys.stdout.isatty() and hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(os.fsencode(found.diff))  # exact, for `git apply`
    else:
        for line in plain(found.diff).removesuffix("\n").split("\n"):
            print(styled(line, next(style for start, style in _STYLES if line.startswith(start))))
