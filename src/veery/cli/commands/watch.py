"""Print the agents, then a line for each change, until interrupted.

With --json, each line is an object with a `type`. The first is `fleet`, with the fields of
`veery ls --json`; then come `added`, `changed` and `removed`, each with its `agent`.

examples:
  veery watch
  veery watch --json | jq -c 'select(.agent.needs_you) | .agent.name'
"""

import argparse
import json
import select
import sys
import time

from veery.cli.agent_table import print_agents, state_cell
from veery.cli.console import styled
from veery.cli.options import add_json, parse_positive
from veery.model.agent import Agent, Fleet
from veery.model.loose import Json
from veery.model.states import ICONS, State
from veery.model.times import clock, iso
from veery.model.wire import agent_json, fleet_json
from veery.model.wording import relative_detail
from veery.operations.watcher import Change, watch


def arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    about = "with --json, also print a line of type `heartbeat` about this often"
    parser.add_argument("--heartbeat", metavar="SEC", type=parse_positive, help=about)


def run(args: argparse.Namespace) -> None:
    every_s, beat_at = args.json and args.heartbeat, time.monotonic()
    updates = watch((lambda: beat_at + every_s - time.monotonic()) if every_s else None)
    for number, (fleet, changes) in enumerate(updates):
        args.warn(*fleet.warnings)
        args.warn[:] = fleet.warnings  # one that has gone is told again when it comes back
        if number == 0:
            listed = tuple(agent for agent in fleet.agents if agent.is_listed)
            _print_fleet(fleet._replace(agents=listed), args.json)
        for change in changes:
            if change.kind != "removed" or change.agent.is_listed:
                _print_change(change, fleet.now, args.json)
        if every_s and time.monotonic() - beat_at >= every_s:
            beat_at = time.monotonic()
            _print_line("heartbeat", fleet.now, {})
        sys.stdout.flush()
        if _nobody_reads():
            break


def _nobody_reads() -> bool:
    closed = select.poll()
    closed.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return any(event & (select.POLLERR | select.POLLHUP) for _, event in closed.poll(0))


def _print_line(kind: str, now: float, content: Json) -> None:
    print(json.dumps({"version": 1, "type": kind, "at": iso(now), **content}))


def _print_fleet(fleet: Fleet, as_json: bool) -> None:
    if as_json:
        _print_line("fleet", fleet.now, fleet_json(fleet))
    elif fleet.agents:
        print_agents(fleet.agents, fleet.now)
    else:
        print("No agents yet. They show here as they start.")


def _headline(agent: Agent) -> tuple[object, ...]:
    return agent.state, agent.reason, agent.detail if agent.state is not State.RUNNING else ""


def _print_change(change: Change, now: float, as_json: bool) -> None:
    kind, agent, before = change
    if as_json:
        previous = before and {"state": before.state, "reason": before.reason}
        _print_line(kind, now, {"agent": agent_json(agent), "previous": previous})
        return
    at = styled(clock(now), "dim")
    if kind == "removed":
        print(f"{at}    {agent.target}  removed")
    elif before is None or _headline(before) != _headline(agent):
        state, detail = styled(*state_cell(agent)), relative_detail(agent)
        print(f"{at} {ICONS[agent.state]} {agent.target}  {state}  {detail}".rstrip())
