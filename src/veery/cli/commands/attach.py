"""Go to an agent's tmux pane.

Inside its tmux server this switches your client. Anywhere else it attaches.

examples:
  veery attach tax
"""

import argparse
import os

from veery.cli.options import add_target
from veery.operations.attach import attach
from veery.operations.targets import find_agent


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)


def run(args: argparse.Namespace) -> None:
    if command := attach(find_agent(args.target, args.warn), has_terminal=os.isatty(0)):
        os.execvp(command[0], command)
