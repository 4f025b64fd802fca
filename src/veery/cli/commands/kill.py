"""End workers, with everything that they started.

Their logs and worktrees stay until `veery clean`. It never touches what veery did not start.

examples:
  veery kill tax docs
  veery kill --tag tax
  veery kill --all
"""

import argparse
import signal

from veery.cli.options import add_json, add_names, add_tag, for_each, require_targets, worker_names
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.clean import kill
from veery.operations.targets import find_tagged, find_workers


def arguments(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "every worker, in every project")
    add_tag(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.tag:
        require_targets(args.names or ["all"] * args.all, args)
    workers = (
        find_tagged(args.tag, args.warn)
        if args.tag
        else find_workers(worker_names(args), args.warn)
    )
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # this may run in the pane of one of them
    alive = [w.id for w, was_alive in zip(workers, kill(workers), strict=True) if was_alive]

    def say(worker: Agent) -> tuple[str, Json]:
        if worker.id in alive:
            return f"killed {worker.name}", {"killed": True}
        return f"{worker.name} had ended already", {"killed": False}

    return for_each(args, [w for w in workers if not (args.all and w.has_ended)], say)
