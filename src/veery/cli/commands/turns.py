"""List the prompts that veery has sent to an agent, and what became of each.

A prompt is held, typed and taken. Then it is done, interrupted or failed; or it is lost, and its
text is kept in a file.

examples:
  veery turns tax
  veery reply tax --turn 5f0c2a1e       the answer to one of them
"""

import argparse
import time

from veery.cli import table
from veery.cli.options import add_json, add_target, report
from veery.model.times import parse_iso, span
from veery.operations.targets import find_agent
from veery.operations.turns import list_turns
from veery.system.paths import tilde


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_agent(args.target, args.warn)
    turns = list_turns(agent)
    if args.json or not turns:
        report(args, agent, f"veery has sent no prompt to {agent.name}.", turns=turns)
        return
    rows = [[(heading, "dim") for heading in ("TURN", "STATE", "AGO", "PROMPT")]]
    for turn in turns:
        age = span(time.time() - (parse_iso(turn["held_at"]) or 0))
        rows.append([(turn["turn"], ""), (turn["state"], ""), (age, ""), (turn["text"] or "", "")])
    heading, *lines = table.layout(rows, table.terminal_width())
    print(heading)
    for turn, line in zip(turns, lines, strict=True):
        print(line)
        for more in (turn["note"], turn["file"] and f"its text is in {tilde(turn['file'])}"):
            print(f"  {more}\n" if more else "", end="")
