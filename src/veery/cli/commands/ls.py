"""List the agents, those that need you first.

examples:
  veery ls                      every live agent
  veery ls --state waiting      only those that are blocked
  veery ls --project . --all    this repository's, with those that stopped in the last hour
  veery ls --json               for scripts
"""

import argparse
import os

from veery.cli.options import add_json, state_argument
from veery.cli.output import print_json, warn
from veery.config.settings import Settings
from veery.model.agent import Agent, Fleet
from veery.model.errors import UsageError
from veery.model.loose import Json
from veery.model.states import State
from veery.model.wire import fleet_json
from veery.overview.fleet import current_fleet, is_listed
from veery.system import checkout, paths

_NONE = """No agents are running.
Start one in any terminal, such as `claude`, and it shows here: no set-up is needed.
`veery spawn NAME` starts one in tmux, and `veery demo` lets you try veery without any."""


def arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--all", "-a", action="store_true", help="add those that stopped lately")
    parser.add_argument(
        "--state", metavar="S", type=state_argument, action="append", help="only in this state"
    )
    parser.add_argument("--project", metavar="PATH", help="only this repository's, or folder's")
    parser.add_argument("--tag", metavar="T", action="append", help="only workers with this tag")
    parser.add_argument("--hosts", action="store_true", help="also ask the config's `hosts`, once")


def run(args: argparse.Namespace) -> int:
    fleet, more = _with_hosts() if args.hosts else (current_fleet(), {})
    everyone = args.all or State.STOPPED in (args.state or ())
    listed = agents = [agent for agent in fleet.agents if everyone or is_listed(agent)]
    if args.state:
        agents = [agent for agent in agents if agent.state in args.state]
    if args.tag:
        agents = [a for a in agents if set(args.tag) <= set((a.worker or {}).get("tags", ()))]
    if args.project:
        agents = _of_project(agents, args.project)
    if args.json:
        print_json(fleet_json(fleet._replace(agents=tuple(agents))) | more)
    elif agents:
        from veery.cli.listing import print_agents

        print_agents(agents, fleet.now)
    else:
        print("No agents match. `veery ls --all` lists every one." if listed else _NONE)
    warn(fleet.warnings)
    return 0


def _with_hosts() -> tuple[Fleet, Json]:
    from veery.remote import hosts

    settings = Settings.load()
    asked = hosts.ask_once(settings)
    fleet = hosts.merged(current_fleet(settings), asked)
    notes = [hosts.trouble(host, fleet.now) for host in asked] or ["the config names no `hosts`"]
    fleet = fleet._replace(warnings=(*fleet.warnings, *filter(None, notes)))
    return fleet, {"hosts": [hosts.host_json(host) for host in asked]}


def _of_project(agents: list[Agent], word: str) -> list[Agent]:
    folder = paths.absolute(word)
    wanted = checkout.locate(folder).project_path
    inside = [
        agent
        for agent in agents
        if agent.checkout
        and (
            agent.checkout.project_path == wanted
            or paths.is_within(agent.checkout.worktree, wanted)
        )
    ]
    if os.path.isdir(folder):
        return inside
    if named := [a for a in agents if a.project == word or paths.is_within(a.cwd, folder)]:
        return named
    raise UsageError(f"there is no folder {word}", "Give --project the path of a project.")
