"""Jump to the first agent that needs you; from its pane, to the one after it.

`veery setup --tmux` binds it to a key. With nobody to jump to, it says so and exits with 0.

examples:
  veery next
"""

import argparse
import os
from collections.abc import Sequence

from veery.cli.options import add_json
from veery.cli.output import print_json
from veery.fleet.attention import next_needing_you
from veery.fleet.scan import scan_fleet
from veery.model import wire
from veery.model.agent import Agent, Place
from veery.operations.attach import jump
from veery.system import clients, tmux


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="speak only in tmux's status line")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    needing = [agent for agent in scan_fleet().agents if agent.needs_you]
    places = {agent.id: agent.tmux for agent in needing if agent.tmux and agent.tmux.pane}
    agent = _pick([agent for agent in needing if agent.id in places], places)
    attach, arrived = _go(agent, places[agent.id]) if agent else (None, False)
    if agent:
        message = f"{agent.name}: {agent.detail or agent.state}"
        message = message if arrived else f"{agent.name} needs you: veery attach {agent.name}"
    else:
        message = (
            f"{needing[0].name} needs you, outside tmux." if needing else "No agent needs you."
        )
    if args.json:
        print_json({"version": wire.VERSION, "agent": agent and wire.agent_json(agent)})
    elif not args.quiet:
        print(message, flush=True)
    elif not arrived and tmux.own_socket():
        clients.show_message(clients.attached(tmux.own_socket()), message)
    if attach:
        os.execvp(attach[0], attach)
    return 0


def _pick(agents: Sequence[Agent], places: dict[str, Place]) -> Agent | None:
    sockets = {place.socket for place in places.values()}
    shown = {(c.socket, c.pane) for socket in sockets for c in clients.attached(socket)}
    here = (a for a in agents if (places[a.id].socket, places[a.id].pane) in shown)
    return next_needing_you(agents, next(here, None))


def _go(agent: Agent, place: Place) -> tuple[list[str] | None, bool]:
    """The command that attaches, if one is needed, and whether the user gets to see the pane."""
    if place.socket == tmux.own_socket() or os.isatty(0):
        return jump(agent), True
    if attached := clients.attached(place.socket):  # as from a key of the desktop's
        jump(agent)
        session = f"{tmux.checked(place.session_id)}:"
        tmux.Tmux(place.socket).run(["switch-client", "-c", attached[0].name, "-t", session])
    return None, bool(attached)
