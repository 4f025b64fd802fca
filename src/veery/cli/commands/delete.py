"""End agents and forget them: kill and clean in one.

If its worktree holds anything that would be lost, nothing happens, and it exits 4. Of an agent
that veery did not start, only the process is ended. A reported state is removed.

examples:
  veery delete tax docs
  veery delete --tag tax
  veery delete tax --force      with all that is in its worktree
"""

import argparse
import signal

from veery.cli.options import add_json, add_losing, add_tag, for_each, require_targets
from veery.model.agent import Agent
from veery.model.loose import Json
from veery.operations.clean import Consent, delete
from veery.operations.targets import find_exactly, find_tagged


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", metavar="TARGET", nargs="*", help="a whole name or id, or a pane id"
    )
    add_tag(parser)
    add_losing(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    require_targets(args.targets, args)
    named = {(agent := find_exactly(word, args.warn)).id: agent for word in args.targets}
    agents = list(named.values()) or find_tagged(args.tag, args.warn)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # this may run in its pane

    def act(agent: Agent) -> tuple[str, Json]:
        done = delete(agent, Consent((), args.ignored, args.force))
        return done.describe("deleted", agent.name), done._asdict()

    agents.sort(key=lambda agent: not agent.is_queued)  # or one that waits could start
    return for_each(args, agents, act)
