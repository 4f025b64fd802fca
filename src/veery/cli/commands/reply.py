"""Print an agent's answer to the latest prompt.

It exits 1 if there is none, and never prints an older one.

examples:
  veery wait tax && veery reply tax
  veery reply tax --json       with the prompt that it answers
"""

import argparse

from veery.cli.console import tell
from veery.cli.options import add_json, add_target, report
from veery.model.turn import TurnState
from veery.operations.targets import find_agent
from veery.operations.turns import reply


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--turn", metavar="ID", help="to this prompt instead")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_agent(args.target, args.warn)
    found = reply(agent, args.turn)
    report(args, agent, found.reply, **found._asdict(), state=agent.state)
    if found.turn_state in (TurnState.INTERRUPTED, TurnState.FAILED):
        tell(f"veery: the turn is {found.turn_state}, so this is not its whole answer")
    elif found.turn_state is TurnState.TAKEN and agent.is_busy:
        tell(f"veery: {agent.name} has not finished its turn, so this may not be its last word")
