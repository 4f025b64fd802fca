"""Bring the work in an agent's worktree to its base branch.

On a conflict, or with work that is not committed, nothing changes, and it exits 4.

examples:
  veery merge tax
  veery merge tax --commit "Add sales tax" --squash --clean
  veery merge ../shop-docs --rebase --base develop
"""

import argparse

from veery.cli.driving import target_folder
from veery.cli.options import add_json
from veery.cli.output import print_json
from veery.model.errors import VeeryError
from veery.model.text import plain
from veery.operations.merge import clean_worktree
from veery.worktrees.merge import MERGE, REBASE, SQUASH, merge


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="an agent, or a worktree's path")
    add("--commit", metavar="MESSAGE", help="commit what is not committed, with this message")
    way = parser.add_mutually_exclusive_group().add_argument
    way("--squash", dest="how", action="store_const", const=SQUASH, help="as a single commit")
    way("--rebase", dest="how", action="store_const", const=REBASE, help="with no merge commit")
    add("--base", metavar="BRANCH", default="", help="into this branch instead")
    add("--clean", action="store_true", help="then remove the worktree, and its ended worker")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    folder = target_folder(args.target)
    merged = merge(folder, base=args.base, message=args.commit, how=args.how or MERGE)
    name, cleaned = merged.branch or merged.worktree, None
    if not args.json:
        done = f"merged {name} into {merged.base} ({merged.commit[:7]})"
        print(plain(done if merged.changed else f"{merged.base} has all of {name}"), flush=True)
    try:
        cleaned = clean_worktree(merged.worktree) if args.clean else None
    except VeeryError as error:
        error.args = (f"merged, but not cleaned: {error}",)
        raise
    finally:
        if args.json:
            print_json({"version": 1, **merged._asdict(), "cleaned": cleaned is not None})
    if cleaned and not args.json:
        print(plain(cleaned.describe("cleaned", name)))
    return 0
