"""Show one agent, or what is going on in a folder.

For a folder with no live agent, the answer comes from its newest conversation; failing that, there
is a guess from when its files last changed. Ctrl-C gives the answer `unknown`.

examples:
  veery status shop-25
  veery status                the current folder
  veery status ~/code/shop --json
"""

import argparse

from veery.cli import table
from veery.cli.listing import print_agent, print_agents
from veery.cli.options import add_json
from veery.cli.output import print_json, warn
from veery.config.settings import Settings
from veery.fleet.targets import resolve_or_folder
from veery.model import wire
from veery.model.agent import Agent
from veery.model.states import ICONS, State
from veery.model.times import span
from veery.overview import project
from veery.overview.fleet import current_fleet
from veery.system.paths import absolute, tilde


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "an agent's name, id or pane, or a folder (default: the current one)"
    parser.add_argument("target", metavar="TARGET|PATH", nargs="?", default=".", help=about)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    settings = Settings.load()
    try:
        fleet = current_fleet(settings)
        found = resolve_or_folder(fleet, args.target)
        if isinstance(found, Agent):
            _print_agent(found, fleet.now, args.json)
        else:
            _print_project(project.status(found, fleet, settings), fleet.now, args.json)
    except KeyboardInterrupt:
        _print_project(project.ProjectStatus(absolute(args.target)), 0, args.json)
    else:
        warn(dict.fromkeys([*fleet.warnings, *settings.warnings]))
    return 0


def _print_agent(agent: Agent, now: float, as_json: bool) -> None:
    if not as_json:
        print_agent(agent, now)
        return
    silence = int(max(now - (agent.last_activity_at or agent.since), 0))
    live = agent.state is not State.STOPPED
    more = {"guess": None, "live": live, "seconds_since_activity": silence}
    print_json({"version": wire.VERSION, **wire.agent_json(agent), **more})


def _print_project(status: project.ProjectStatus, now: float, as_json: bool) -> None:
    if as_json:
        print_json(project.status_json(status))
        return
    seconds = status.seconds_since_activity
    table.print_fields(
        [
            ("folder", tilde(status.path)),
            ("state", f"{ICONS[status.state]} {project.words(status)}"),
            ("detail", status.detail),
            ("activity", seconds and f"{span(seconds)} ago"),
            ("program", status.program),
        ]
    )
    if status.agents:
        print()
        print_agents(status.agents, now)
