"""Jump to the next agent that needs you.

That is the first of them, or from its pane the one after it.
`veery setup --tmux` binds it to a key. With nobody to jump to, it says so and exits with 0.

examples:
  veery next
"""

import argparse
import os

from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.model.wire import agent_json
from veery.operations.attach import go_to_next


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="speak only in tmux's status line")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    quiet = args.quiet and not args.json
    agent, message, attach = go_to_next(has_terminal=os.isatty(0), tell_tmux=quiet)
    if args.json:
        print_json({"agent": agent and agent_json(agent)})
    elif not quiet:
        print(message, flush=True)
    if attach:
        os.execvp(attach[0], attach)
