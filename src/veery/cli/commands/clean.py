"""Forget workers that have ended, and remove their worktrees.

A worktree goes only if nothing in it would be lost; otherwise this lists what, and exits 4. A
branch that is not merged always stays. A live worker is never cleaned.

examples:
  veery clean --all --dry-run
  veery clean tax --ignored      although it holds files that git ignores
"""

import argparse

from veery.cli.driving import add_losing, add_names, for_each, named_workers
from veery.cli.options import add_json
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.clean import clean
from veery.operations.targets import has_ended


def arguments(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "every worker that has ended, in every project")
    parser.add_argument("--dry-run", action="store_true", help="only say what would happen")
    add_losing(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    def act(worker: Agent) -> tuple[str, Json]:
        done = clean(worker.id, ignored=args.ignored, force=args.force, dry_run=args.dry_run)
        text = done.describe("would clean" if args.dry_run else "cleaned", worker.name)
        return text, {"cleaned": not args.dry_run, **done._asdict()}

    return for_each(args, [w for w in named_workers(args) if has_ended(w) or not args.all], act)
