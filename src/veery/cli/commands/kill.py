"""End workers, with everything that they started.

Their logs and worktrees stay until `veery clean`. It never touches what veery did not start.

examples:
  veery kill tax docs
  veery kill --all
"""

import argparse
import signal

from veery.cli.driving import add_names, for_each, named_workers
from veery.cli.options import add_json
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.targets import has_ended
from veery.workers.terminate import kill


def arguments(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "every worker, in every project")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workers = named_workers(args)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # this may run in the pane of one of them
    alive = kill([worker.id for worker in workers])

    def say(worker: Agent) -> tuple[str, Json]:
        if worker.id in alive:
            return f"killed {worker.name}", {"killed": True}
        return f"{worker.name} had ended already", {"killed": False}

    return for_each(args, [w for w in workers if not (args.all and has_ended(w))], say)
