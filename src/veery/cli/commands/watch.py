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

from veery.cli.listing import print_agents, state_cell
from veery.cli.options import add_json, positive_argument
from veery.cli.output import styled, warn
from veery.model import wire
from veery.model.agent import Agent, Fleet
from veery.model.loose import Json
from veery.model.states import ICONS, State
from veery.model.times import iso
from veery.overview.fleet import is_listed
from veery.watcher.changes import Change, Changes
from veery.watcher.stream import Stream


def arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument(
        "--heartbeat",
        metavar="SEC",
        type=positive_argument,
        help="with --json, also print a line of type `heartbeat` about this often",
    )


def run(args: argparse.Namespace) -> int:
    stream, changes, beat_at = Stream(), None, time.monotonic()
    warned: tuple[str, ...] = ()
    for fleet, _ in stream:
        warn(warning for warning in fleet.warnings if warning not in warned)
        warned = fleet.warnings
        if changes is None:
            changes = Changes(fleet.agents)
            _print_fleet(fleet._replace(agents=tuple(filter(is_listed, fleet.agents))), args.json)
        for change in changes.since_last(fleet.agents):
            if change.kind != "removed" or is_listed(change.agent):
                _print_change(change, fleet.now, args.json)
        if args.json and args.heartbeat:
            if time.monotonic() - beat_at >= args.heartbeat:
                beat_at = time.monotonic()
                _print_line("heartbeat", fleet.now, {})
            stream.look_within(beat_at + args.heartbeat - time.monotonic())
        sys.stdout.flush()
        if _nobody_reads():
            break
    return 0


def _nobody_reads() -> bool:
    closed = select.poll()
    closed.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return any(event & (select.POLLERR | select.POLLHUP) for _, event in closed.poll(0))


def _print_line(kind: str, now: float, content: Json) -> None:
    print(json.dumps({"version": wire.VERSION, "type": kind, "at": iso(now), **content}))


def _print_fleet(fleet: Fleet, as_json: bool) -> None:
    if as_json:
        _print_line("fleet", fleet.now, wire.fleet_json(fleet))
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
        _print_line(kind, now, {"agent": wire.agent_json(agent), "previous": previous})
        return
    clock = styled(time.strftime("%H:%M:%S", time.localtime(now)), "dim")
    if kind == "removed":
        print(f"{clock}    {agent.target}  removed")
    elif before is None or _headline(before) != _headline(agent):
        state = styled(*state_cell(agent))
        print(f"{clock} {ICONS[agent.state]} {agent.target}  {state}  {agent.detail}".rstrip())
