"""Answer an agent's open dialog.

`allow` picks the yes that grants the least, `deny` dismisses the dialog, and a number picks that
option, counted from the top. It exits 4 if no dialog is open, or not the one that was meant.

examples:
  veery answer tax allow
  veery answer tax 2
  veery answer tax allow --dialog 9f31c2aa     only the dialog with this `dialog_id`
"""

import argparse

from veery.cli.options import add_json, add_target, report
from veery.operations.answer import ALLOW, DENY, answer
from veery.operations.targets import find_agent


def _choice(word: str) -> str | int:
    if word.isdecimal():
        return int(word)
    if word.lower() not in (ALLOW, DENY):
        raise argparse.ArgumentTypeError(f"{word!r} is not allow, deny or an option's number")
    return word.lower()


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("choice", metavar="allow|deny|N", type=_choice, help="the answer")
    parser.add_argument("--dialog", metavar="ID", help="the `dialog_id` from `ls --json`")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_agent(args.target, args.warn)
    chosen = answer(agent, args.choice, dialog_id=args.dialog)
    report(args, agent, f"answered {agent.name}: {chosen}", answer=chosen)
