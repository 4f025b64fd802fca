"""Show one agent, or what is going on in a folder.

For a folder with no live agent, the answer comes from its newest conversation; failing that, there
is a guess from when its files last changed. Ctrl-C gives the answer `unknown`.

examples:
  veery status shop-25
  veery status                the current folder
  veery status ~/code/shop --json
"""

import argparse
import time

from veery.cli import table
from veery.cli.agent_table import print_agent, print_agents
from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.model.agent import Agent
from veery.model.states import ICONS, State
from veery.model.times import span
from veery.model.wire import agent_json
from veery.operations.status import status
from veery.overview import project_status
from veery.system.paths import absolute, tilde


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "an agent's name, id or pane, or a folder (default: the current one)"
    parser.add_argument("target", metavar="TARGET|PATH", nargs="?", default=".", help=about)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    try:
        found = status(args.target, args.warn)
    except KeyboardInterrupt:
        found = project_status.ProjectStatus(absolute(args.target))
    if isinstance(found, Agent):
        _print_agent(found, time.time(), args.json)
    else:
        _print_project(found, time.time(), args.json)


def _print_agent(agent: Agent, now: float, as_json: bool) -> None:
    if not as_json:
        print_agent(agent, now)
        return
    silence = int(max(now - (agent.last_activity_at or agent.since), 0))
    live = agent.state is not State.STOPPED
    more = {"guess": None, "live": live, "seconds_since_activity": silence}
    print_json({**agent_json(agent), **more})


def _print_project(found: project_status.ProjectStatus, now: float, as_json: bool) -> None:
    if as_json:
        print_json(project_status.status_json(found))
        return
    seconds = found.seconds_since_activity
    table.print_fields(
        [
            ("folder", tilde(found.path)),
            ("state", f"{ICONS[found.state]} {found.state_text}"),
            ("detail", found.detail),
            ("activity", seconds and f"{span(seconds)} ago"),
            ("program", found.program),
        ]
    )
    if found.agents:
        print()
        print_agents(found.agents, now)
