"""Set what a worker may cost in all, or take its budget away.

You are notified at 80%. At 100% the worker is interrupted, and takes no further prompt.

examples:
  veery budget tax 10
  veery budget tax none
"""

import argparse

from veery.cli.options import add_json, parse_dollars, report
from veery.model.usage_wording import agent_cost
from veery.operations.budget import set_budget
from veery.operations.targets import find_workers


def _amount(word: str) -> float | None:
    return None if word.strip().lower() == "none" else parse_dollars(word)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a worker's whole name or id")
    parser.add_argument("usd", metavar="USD", type=_amount, help="in dollars, or `none`")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = set_budget(find_workers([args.name], args.warn)[0], args.usd)
    spent = f"has spent {agent_cost(agent)}" if args.usd else "has no budget"
    usage = agent.usage and agent.usage.json()
    report(args, agent, f"{agent.name} {spent}", budget_usd=agent.budget_usd, usage=usage)
