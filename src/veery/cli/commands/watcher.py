"""Start, stop or ask about the watcher, which keeps the tmux marks and sends notifications.

It starts by itself when it is needed. After `stop`, nothing starts it until `start`.
`status` exits with 0 whether or not it runs.

examples:
  veery watcher status
  veery watcher stop
"""

import argparse
import time

from veery.cli.options import add_json
from veery.cli.output import print_json
from veery.model.times import iso, span
from veery.watcher import control


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("start", "stop", "status"), nargs="?", default="status")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.action == "start":
        control.start()
    elif args.action == "stop":
        control.stop(hold=True)
    watcher, held = control.running(), control.is_held()
    if args.json:
        about = {"pid": watcher and watcher.pid, "since": watcher and iso(watcher.started_at)}
        print_json({"version": 1, "running": watcher is not None, "stopped": held, **about})
    elif watcher:
        print(
            f"The watcher is running: pid {watcher.pid}, {span(time.time() - watcher.started_at)}."
        )
    elif held:
        print("The watcher is stopped, until `veery watcher start`.")
    else:
        print("The watcher is not running. The next hook event starts it.")
    return 0
