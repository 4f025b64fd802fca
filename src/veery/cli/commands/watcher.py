"""Start, stop or ask about the watcher, which keeps the tmux marks and sends notifications.

It starts by itself when it is needed. After `stop`, nothing starts it until `start`.
`status` exits with 0 whether or not it runs.

examples:
  veery watcher status
  veery watcher stop
"""

import argparse
import time

from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.model.times import span
from veery.operations.watcher import start_watcher, stop_watcher, watcher_status


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("start", "stop", "status"), nargs="?", default="status")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    status = {"start": start_watcher, "stop": stop_watcher, "status": watcher_status}[args.action]()
    if args.json:
        print_json(status.json())
    elif status.since:
        print(f"The watcher is running: pid {status.pid}, {span(time.time() - status.since)}.")
    elif status.stopped:
        print("The watcher is stopped, until `veery watcher start`.")
    else:
        print("The watcher is not running. The next hook event starts it.")
