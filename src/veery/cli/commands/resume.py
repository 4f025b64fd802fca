"""Bring a conversation back, as a worker in its folder.

A worktree that veery has removed is restored. It never starts a second copy of a live agent.

examples:
  veery resume tax                  a worker, also one that has landed or was deleted
  veery resume 5f0c2a1e             any conversation of `veery history`
  veery resume tax --fork           a copy of it, in a new worktree
  veery resume --all                after a reboot, or when tmux has died
"""

import argparse
from functools import partial

from veery.cli.approval import approving
from veery.cli.console import print_json, tell
from veery.cli.options import add_approval, add_json, for_each
from veery.model.agent import Agent
from veery.model.codec import to_json
from veery.model.errors import UsageError
from veery.model.loose import Json
from veery.model.text import plain
from veery.operations.resume.resume import Resumed, lost_agents, resume, resume_lost
from veery.system.signals import like_ctrl_c


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="NAME|ID", nargs="?", help="a whole name, or the id of a conversation")
    add("--all", action="store_true", help="all that a reboot or a dead tmux server took")
    add("--fork", action="store_true", help="branch the conversation into a new worktree")
    add("--name", dest="new_name", metavar="NAME", default="", help="for the new worker")
    add_approval(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.all == bool(args.target):
        raise UsageError("name what to resume, or pass --all" + ", but not both" * args.all)
    if args.all and (args.fork or args.new_name):
        raise UsageError("--fork and --name are for one conversation")
    with like_ctrl_c():
        if args.all:
            return for_each(
                args, lost_agents(args.warn), _lost, none="There is nothing to bring back."
            )
        start = partial(resume, args.target, fork=args.fork, name=args.new_name, report=tell)
        done = approving(lambda texts: start(approve=texts), args.approve, yes=args.yes)
    if args.json:
        print_json({"workers": [to_json(done) | {"error": None}]})
    else:
        print(plain(done.describe()))
    return 0


def _lost(agent: Agent) -> tuple[str, Json]:
    if done := resume_lost(agent):
        return done.describe(), to_json(done)
    return f"{agent.name} is back already", to_json(Resumed(agent.id, agent.name, resumed=False))
