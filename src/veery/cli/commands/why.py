"""Show the evidence for an agent's state, and the rule that decided.

examples:
  veery why shop-25
  veery why %3 --json
"""

import argparse

from veery.cli import table
from veery.cli.listing import state_cell
from veery.cli.options import add_json, add_target
from veery.cli.output import print_json, styled, warn
from veery.fleet.targets import resolve
from veery.model import wire
from veery.model.states import ICONS
from veery.model.times import span
from veery.overview.current import current
from veery.overview.explain import evidence


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    fleet = current()
    warn(fleet.warnings)
    agent = resolve(fleet, args.target)
    pieces = evidence(agent, fleet.now)
    if args.json:
        shown = wire.agent_json(agent)
        print_json({"version": wire.VERSION, **shown, "rule": agent.rule, "evidence": pieces})
        return 0
    print(f"{ICONS[agent.state]} {agent.name} is {styled(*state_cell(agent))}\n{agent.rule}\n")
    rows = [[(heading, "dim") for heading in ("SOURCE", "AGE", "SAYS", "FROM")]]
    for piece in pieces:
        age = "" if piece["age_seconds"] is None else span(piece["age_seconds"])
        says = ": ".join(filter(None, (piece["state"], piece["reason"])))
        seen = " · ".join(filter(None, (piece["note"], piece["detail"])))
        rows.append([(text, "") for text in (piece["source"], age, says, seen)])
    print(*table.layout(rows, table.terminal_width()), sep="\n")
    return 0
