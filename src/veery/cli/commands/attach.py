"""Go to an agent's tmux pane.

Inside its tmux server this switches your client. Anywhere else it attaches.

examples:
  veery attach tax
"""

import argparse
import os
import sys

from veery.cli.driving import target
from veery.cli.options import add_target
from veery.model.errors import VeeryError
from veery.operations.attach import jump
from veery.system import tmux
from veery.workers.keyboard import pane_of


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)


def run(args: argparse.Namespace) -> int:
    agent = target(args.target)
    if pane_of(agent)[0].socket != tmux.own_socket() and not (sys.stdin and sys.stdin.isatty()):
        raise VeeryError("attach needs a terminal", f"`veery logs {agent.name}` needs none.")
    if command := jump(agent):
        os.execvp(command[0], command)
    return 0
