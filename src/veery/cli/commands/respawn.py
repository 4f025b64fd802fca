"""Start a worker again, with its command, --env values, tags, folder and worktree.

A live worker is killed first. The rest of the environment is yours as it is now.

examples:
  veery respawn tax --resume       continue its conversation
  veery respawn --all --resume     after a reboot: all that were lost
"""

import argparse

from veery.cli.driving import add_names, for_each, named_workers
from veery.cli.options import add_json
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.respawn import respawn
from veery.watcher import control


def arguments(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "those that were lost: not the live, the finished or the killed")
    parser.add_argument("--resume", action="store_true", help="continue the agent's conversation")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    def act(worker: Agent) -> tuple[str, Json]:
        done = respawn(worker.id, resume=args.resume, only_lost=args.all)
        if done is None:
            return "", {"respawned": False, "resumed": False}
        control.ensure()
        text = f"{'resumed' if done.resumed else 'respawned'} {worker.name}"
        if args.resume and worker.program and not done.resumed:
            text += "; it had no conversation to continue"
        return text, {"respawned": True, "resumed": done.resumed}

    workers = named_workers(args)
    return for_each(args, [w for w in workers if not args.all or (w.worker or {})["lost"]], act)
