"""Print an agent's last answer.

examples:
  veery wait tax && veery reply tax
  veery reply tax --json       with the prompt that it answers
"""

import argparse

from veery.cli.console import tell
from veery.cli.options import add_json, add_target, report
from veery.operations.targets import find_agent
from veery.operations.wait import reply


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_agent(args.target, args.warn)
    prompt, text, *_ = reply(agent)
    report(args, agent, text, reply=text, prompt=prompt, state=agent.state)
    if agent.is_busy:
        tell(f"veery: {agent.name} has not finished its turn, so this may not be its last word")
