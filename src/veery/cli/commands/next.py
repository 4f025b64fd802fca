"""Jump to the first agent that needs you; from its pane, to the one after it.

`veery setup --tmux` binds it to a key. With nobody to jump to, it says so and exits with 0.

examples:
  veery next
"""

import argparse
import os
import sys

from veery.cli.options import add_json
from veery.cli.output import print_json
from veery.fleet.attention import following
from veery.fleet.gather import gather
from veery.model import wire
from veery.model.errors import VeeryError
from veery.system import clients, tmux
from veery.workers.jumping import jump


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="speak only in tmux's status line")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    waiting = [agent for agent in gather().agents if agent.needs_you]
    reachable = [agent for agent in waiting if agent.tmux and agent.tmux.pane]
    attached = clients.attached(tmux.own_socket()) if tmux.own_socket() else []
    shown = {(client.socket, client.pane) for client in attached}
    here = next((a for a in reachable if a.tmux and (a.tmux.socket, a.tmux.pane) in shown), None)
    agent, attach = following(reachable, here), None
    message = "No agent needs you."
    if agent and agent.tmux:
        message = f"{agent.name}: {agent.detail or agent.state}"
        if agent.tmux.socket == tmux.own_socket() or (sys.stdin and sys.stdin.isatty()):
            attach = jump(agent)
        elif not args.quiet:
            raise VeeryError(f"{agent.name} needs you, and there is no terminal to attach to it")
        else:
            message = f"{agent.name} needs you, on another tmux server."
    elif waiting:
        message = f"{waiting[0].name} needs you, and is in no tmux pane."
    if args.json:
        print_json({"version": wire.VERSION, "agent": agent and wire.agent_json(agent)})
    elif not args.quiet:
        print(message, flush=True)
    elif not (agent and agent.tmux and agent.tmux.socket == tmux.own_socket()):
        clients.show_message(attached, message)
    if attach:
        os.execvp(attach[0], attach)
    return 0
