"""Answer an agent's open dialog.

`allow` picks the yes that grants the least, at a permission, a plan or a trust question. `deny`
dismisses the dialog, and a number picks that option, counted from the top. A form takes one answer
for each question. It exits 4 if no dialog is open, or not the one that was meant.

examples:
  veery answer tax allow
  veery answer tax 2
  veery answer tax --text "Use DuckDB"         a question, in words
  veery answer tax deny --text "Use make"      the agent goes on, knowing why
  veery answer tax 2 1,3 text="Next week"      a form of three questions, one with check boxes
  veery answer tax allow --dialog 9f31c2aa     only the dialog with this `dialog_id`
"""

import argparse

from veery.cli.options import add_json, add_target, report
from veery.model.answers import parse
from veery.model.text import one_line
from veery.operations.answer import answer
from veery.operations.targets import find_agent


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    kinds = "allow, deny, or for each question N, N,N or text=WORDS"
    choice = parser.add_argument("choice", metavar="ANSWER", nargs="+", default=[], help=kinds)
    choice.required = False  # with `*`, an option right after the target would end the answers
    parser.add_argument("--text", metavar="WORDS", help="the last answer, or the reason to deny")
    parser.add_argument("--dialog", metavar="ID", help="the `dialog_id` from `ls --json`")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    parse(args.choice, args.text)  # wrong usage goes before a wrong target
    agent = find_agent(args.target, args.warn)
    chosen = answer(agent, *args.choice, text=args.text, dialog_id=args.dialog)
    report(args, agent, f"answered {agent.name}: {one_line(chosen)}", answer=chosen)
