"""Show the evidence for an agent's state, and the rule that decided.

examples:
  veery why shop-25
  veery why %3 --json
  veery why shop-25 --export evidence.json    for a bug report: no prompts, commands or paths
  veery why --replay evidence.json
"""

import argparse
import json

from veery.agents.protocols.scan_context import ScanContext
from veery.cli import table
from veery.cli.listing import state_cell
from veery.cli.options import add_json
from veery.cli.output import print_json, styled, tell, warn
from veery.config.keys.fleet import STALE_AFTER
from veery.fleet import export
from veery.fleet.targets import resolve
from veery.model import wire
from veery.model.agent import Agent
from veery.model.errors import UsageError
from veery.model.states import ICONS
from veery.model.times import span
from veery.operations.why import evidence
from veery.overview.fleet import scan_overview


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", nargs="?", help="a name, an id or its start, or a pane id")
    add(
        "--export",
        metavar="FILE",
        nargs="?",
        const="-",
        help="write the evidence (default: stdout)",
    )
    add("--replay", metavar="FILE", help="judge the evidence of such a file")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if (args.target is None) == (args.replay is None):
        raise UsageError("give a TARGET, or --replay", "For example: veery why shop-25")
    if args.replay is not None:
        _replay(args.replay, args.json)
        return 0
    fleet, context = scan_overview()
    warn(fleet.warnings)
    agent = resolve(fleet, args.target)
    if args.export is not None:
        _export(agent, context, args.export)
    elif args.json:
        about = {"rule": agent.rule, "evidence": evidence(agent, fleet.now)}
        print_json({"version": wire.VERSION, **wire.agent_json(agent), **about})
    else:
        _print(agent, fleet.now)
    return 0


def _print(agent: Agent, now: float) -> None:
    print(f"{ICONS[agent.state]} {agent.name} is {styled(*state_cell(agent))}\n{agent.rule}\n")
    rows = [[(heading, "dim") for heading in ("SOURCE", "AGE", "SAYS", "FROM")]]
    for piece in evidence(agent, now):
        age = "" if piece["age_seconds"] is None else span(piece["age_seconds"])
        says = ": ".join(filter(None, (piece["state"], piece["reason"])))
        seen = " · ".join(filter(None, (piece["note"], piece["detail"])))
        rows.append([(text, "") for text in (piece["source"], age, says, seen)])
    print(*table.layout(rows, table.terminal_width()), sep="\n")


def _export(agent: Agent, context: ScanContext, path: str) -> None:
    own = (
        e for record in context.records for e in record.events if e.session_id == agent.session_id
    )
    stale_after = context.settings.get(STALE_AFTER) * 60
    text = json.dumps(export.export(agent, list(own), context.now, stale_after), indent=1)
    if path == "-":
        print(text)
        return
    with open(path, "w", encoding="ascii") as file:
        print(text, file=file)
    tell(f"Wrote {path}.")


def _replay(path: str, as_json: bool) -> None:
    verdict, hooks = export.replay(path)
    if as_json:
        confidence = "certain" if verdict.certain else "uncertain"
        found = {"state": verdict.state, "reason": verdict.reason, "confidence": confidence}
        print_json({"version": 1, **found, "rule": verdict.rule, "hooks": hooks and hooks.state})
    else:
        state = ": ".join(filter(None, (verdict.state, verdict.reason)))
        table.print_fields(
            [("state", state), ("rule", verdict.rule), ("hooks", hooks and hooks.state)]
        )
