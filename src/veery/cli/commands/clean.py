"""Forget workers that have ended, and remove their worktrees.

A worktree goes only if nothing in it would be lost; otherwise this lists what, and exits 4. A
branch that is not merged always stays. A live worker is never cleaned.

examples:
  veery clean --all --dry-run
  veery clean tax --ignored      although it holds files that git ignores
"""

import argparse

from veery.cli.options import add_json, add_losing, add_names, for_each, worker_names
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.clean import Consent, clean
from veery.operations.targets import find_workers


def arguments(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "every worker that has ended, in every project")
    parser.add_argument("--dry-run", action="store_true", help="only say what would happen")
    add_losing(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    def act(worker: Agent) -> tuple[str, Json]:
        done = clean(worker.id, Consent((), args.ignored, args.force), dry_run=args.dry_run)
        text = done.describe("would clean" if args.dry_run else "cleaned", worker.name)
        return text, {"cleaned": not args.dry_run, **done._asdict()}

    workers = find_workers(worker_names(args), args.warn)
    return for_each(args, [w for w in workers if w.has_ended or not args.all], act)
