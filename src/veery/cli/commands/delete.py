"""End an agent and forget it: kill and clean in one.

If its worktree holds anything that would be lost, nothing happens, and it exits 4. Of an agent
that veery did not start, only the process is ended. A reported state is removed.

examples:
  veery delete tax
  veery delete tax --force      with all that is in its worktree
"""

import argparse
import signal

from veery.cli.driving import add_losing, for_each, look
from veery.cli.options import add_json
from veery.fleet.targets import resolve
from veery.model.agent import Agent
from veery.model.errors import NoSuchTarget
from veery.model.loose import Json
from veery.operations.clean import delete
from veery.operations.targets import workers_named


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a whole name or id, or a pane id")
    add_losing(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    fleet = look()
    try:
        agents = workers_named(fleet, [args.target])  # before an agent that merely has its name
    except NoSuchTarget:
        agents = [resolve(fleet, args.target, exact=True)]
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # this may run in its pane

    def act(agent: Agent) -> tuple[str, Json]:
        done = delete(agent, ignored=args.ignored, force=args.force)
        return done.describe("deleted", agent.name), done._asdict()

    return for_each(args, agents, act)
