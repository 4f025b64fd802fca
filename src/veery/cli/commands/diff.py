"""Show all changes in an agent's worktree against its base.

Commits, edits and untracked files are all included. It touches neither the index nor any file. On a
terminal it uses git's pager.

examples:
  veery diff tax
  veery diff tax src '*.md'           only these, from the top of the worktree
  veery diff ../shop-docs --stat      any worktree, whoever made it
"""

import argparse
import os
import sys

from veery.cli.console import page, print_json, styled, tell
from veery.cli.options import add_json
from veery.cli.parser import forward, parser_for
from veery.model.codec import to_json
from veery.model.text import plain
from veery.operations.diff import Diff, diff
from veery.operations.targets import find_agent_or_folder
from veery.operations.visit import pager

_STYLES = (("diff ", "bold"), ("@@", "blue"), ("+", "green"), ("-", "red"), ("", ""))


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="an agent, or a worktree's path")
    add("paths", metavar="PATH", nargs="*", help="only these files, folders or git pathspecs")
    add("--base", metavar="REF", default="", help="compare with this instead")
    add("--since", metavar="SNAPSHOT", default="", help="only what is new since that --json result")
    add("--stat", action="store_true", help="only the files, with line counts")
    add("--no-pager", action="store_true", help="print it straight to the terminal")
    add_json(parser)


def main(argv: list[str]) -> int:
    args = parser_for("diff", sys.modules[__name__]).parse_intermixed_args(argv)
    if (code := forward(args, ["diff", *argv])) is not None:
        return code
    target = find_agent_or_folder(args.target, args.warn)
    found = diff(target, args.base, paths=args.paths, since=args.since, quick=not args.json)
    if args.json:
        print_json(to_json(found) | ({"diff": None} if args.stat else {}))
    elif not found.files:
        where = " in those paths, which count from the top of the worktree" * bool(args.paths)
        tell(f"No changes {'since then' if args.since else f'against {found.base}'}{where}.")
    elif not (args.stat or sys.stdout.isatty()) and hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(os.fsencode(found.diff))  # exact, for `git apply`
    else:
        wanted = sys.stdout.isatty() and not args.no_pager
        text = "".join(_stat(found) if args.stat else _patch(found))
        page(text, pager(found.worktree) if wanted else "")
    return 0


def _stat(found: Diff) -> list[str]:
    return [
        f"{'binary' if added is None else f'+{added} -{removed}':>13}  {plain(path)}\n"
        for path, added, removed in found.files
    ]


def _patch(found: Diff) -> list[str]:
    return [
        styled(line, next(style for start, style in _STYLES if line.startswith(start))) + "\n"
        for line in plain(found.diff).removesuffix("\n").split("\n")
    ]
