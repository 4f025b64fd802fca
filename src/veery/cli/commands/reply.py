"""Print an agent's last answer.

examples:
  veery wait tax && veery reply tax
  veery reply tax --json       with the prompt that it answers
"""

import argparse

from veery.cli.driving import report, target
from veery.cli.options import add_json, add_target
from veery.cli.output import tell
from veery.model.states import State
from veery.operations.wait import reply


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    agent = target(args.target)
    said = reply(agent)
    report(args, agent, said.reply, reply=said.reply, prompt=said.prompt, state=agent.state)
    if agent.state in (State.RUNNING, State.WAITING):
        tell(f"veery: {agent.name} has not finished its turn, so this may not be its last word")
    return 0
