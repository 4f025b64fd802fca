"""Print one short line about all agents, for tmux's status bar or a shell prompt.

The line is empty when there are none.

examples:
  set -g status-right '#(veery summary)'    in tmux.conf
  veery summary --ascii
"""

import argparse

from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.model.states import ICONS, State
from veery.operations.ls import summary

_STATES = {"blocked": State.WAITING, "failed": State.ERROR, "done": State.IDLE}


def arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--ascii", action="store_true", help="leave out the icons")


def run(args: argparse.Namespace) -> None:
    counts = summary()
    if args.json:
        print_json({"needs_you": sum(counts[kind] for kind in _STATES), **counts})
        return
    parts = [
        f"{n} {kind}" if args.ascii else f"{ICONS[_STATES.get(kind) or State(kind)]} {n} {kind}"
        for kind, n in counts.items()
        if n
    ]
    print((", " if args.ascii else " ").join(parts))
