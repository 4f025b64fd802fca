"""Show the evidence for an agent's state, and the rule that decided.

examples:
  veery why shop-25
  veery why %3 --json
  veery why shop-25 --export evidence.json    for a bug report: no prompts, commands or paths
  veery why --replay evidence.json
"""

import argparse
import json

from veery.cli import table
from veery.cli.agent_table import state_cell
from veery.cli.console import print_json, styled, tell
from veery.cli.options import add_json
from veery.model.agent import Agent
from veery.model.codec import to_json
from veery.model.errors import UsageError
from veery.model.states import ICONS
from veery.model.wire import agent_json
from veery.operations.status import agent_status
from veery.operations.why import export_evidence, replay_evidence, why


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", nargs="?", help="a name, an id or its start, or a pane id")
    about = "write the evidence (default: stdout)"
    add("--export", metavar="FILE", nargs="?", const="-", help=about)
    add("--replay", metavar="FILE", help="judge the evidence of such a file")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if (args.target is None) == (args.replay is None):
        raise UsageError("give a TARGET, or --replay", "For example: veery why shop-25")
    if args.replay is not None:
        found = replay_evidence(args.replay)
        if args.json:
            print_json(to_json(found))
        else:
            state = ": ".join(filter(None, (found.state, found.reason)))
            table.print_fields([("state", state), ("rule", found.rule), ("hooks", found.hooks)])
        return
    agent = agent_status(args.target, args.warn)
    if args.export == "-":
        print(json.dumps(export_evidence(agent), indent=1))
    elif args.export is not None:
        with open(args.export, "w", encoding="ascii") as file:
            print(json.dumps(export_evidence(agent), indent=1), file=file)
        tell(f"Wrote {args.export}.")
    elif args.json:
        print_json(agent_json(agent) | to_json(why(agent)))
    else:
        _print(agent)


def _print(agent: Agent) -> None:
    print(f"{ICONS[agent.state]} {agent.name} is {styled(*state_cell(agent))}\n{agent.rule}\n")
    rows = [[(heading, "dim") for heading in ("SOURCE", "AGE", "SAYS", "FROM")]]
    rows += [[(text, "") for text in piece.columns()] for piece in why(agent).evidence]
    print(*table.layout(rows, table.terminal_width()), sep="\n")
