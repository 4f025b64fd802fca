"""Print one short line about all agents, for tmux's status bar or a shell prompt.

The line is empty when there are none.

examples:
  set -g status-right '#(veery summary)'    in tmux.conf
  veery summary --ascii
"""

import argparse

from veery.cli.options import add_json
from veery.cli.output import print_json
from veery.fleet.scan import scan_fleet
from veery.model.states import ICONS, State
from veery.model.wording import tally

_STATES = {"blocked": State.WAITING, "failed": State.ERROR, "done": State.IDLE}


def arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--ascii", action="store_true", help="leave out the icons")


def run(args: argparse.Namespace) -> int:
    counts = tally(scan_fleet().agents)
    if args.json:
        print_json({"version": 1, "needs_you": sum(counts[kind] for kind in _STATES), **counts})
        return 0
    parts = [
        f"{n} {kind}" if args.ascii else f"{ICONS[_STATES.get(kind) or State(kind)]} {n} {kind}"
        for kind, n in counts.items()
        if n
    ]
    print((", " if args.ascii else " ").join(parts))
    return 0
