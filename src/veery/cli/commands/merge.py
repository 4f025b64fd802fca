"""Bring the work in an agent's worktree to its base branch.

On a conflict, or with work that is not committed, nothing changes, and it exits 4. It runs no
check: `veery land` does the whole job.

examples:
  veery merge tax
  veery merge tax --commit "Add sales tax" --squash --clean
  veery merge ../shop-docs --rebase --base develop
"""

import argparse

from veery.cli.console import fail, print_json
from veery.cli.options import add_json
from veery.model.text import plain
from veery.operations.merge import MergeMode, NotCleaned, merge
from veery.operations.targets import find_agent_or_folder
from veery.system.signals import like_ctrl_c


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="an agent, or a worktree's path")
    add("--commit", metavar="MESSAGE", help="commit what is not committed, with this message")
    way = parser.add_mutually_exclusive_group().add_argument
    for mode, about in (("squash", "as a single commit"), ("rebase", "with no merge commit")):
        way(f"--{mode}", dest="mode", action="store_const", const=MergeMode(mode), help=about)
    add("--base", metavar="BRANCH", default="", help="into this branch instead")
    add("--clean", action="store_true", help="then remove the worktree, and its ended worker")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    target = find_agent_or_folder(args.target, args.warn)
    try:
        mode = args.mode or MergeMode.MERGE
        with like_ctrl_c():
            done = merge(
                target,
                base=args.base,
                message=args.commit,
                mode=mode,
                then_clean=args.clean,
                warn=args.warn,
            )
    except NotCleaned as error:
        if not args.json:
            print(plain(error.result.describe()), flush=True)
        return fail(error, error.result.json() if args.json else None)
    if args.json:
        print_json(done.json())
    else:
        print(plain(done.describe()))
    return 0
