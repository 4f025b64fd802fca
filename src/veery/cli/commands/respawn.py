"""Start a worker again, with its command, --env values, tags, folder and worktree.

A live worker is killed first. The rest of the environment is yours as it is now.

examples:
  veery respawn tax --resume       continue its conversation
  veery respawn --all              all that were lost, afresh
"""

import argparse

from veery.cli.options import add_json, add_names, for_each, worker_names
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.respawn import respawn
from veery.operations.targets import find_workers


def arguments(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "those that were lost: not the live, the finished or the killed")
    parser.add_argument("--resume", action="store_true", help="continue the agent's conversation")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    def act(worker: Agent) -> tuple[str, Json]:
        done = respawn(worker, resume=args.resume, only_lost=args.all)
        return done.describe(worker, args.resume) * done.respawned, done._asdict()

    workers = find_workers(worker_names(args), args.warn)
    return for_each(args, [w for w in workers if not args.all or (w.worker and w.worker.lost)], act)
