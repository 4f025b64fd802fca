"""Open the dashboard, as `veery` alone does on a terminal.

`?` shows its keys.

examples:
  veery
  tmux display-popup -E -w 90% -h 90% veery
"""

import argparse
import gc
import os
import sys

from veery.model.errors import VeeryError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--label", default="", help="a few words for the top line")


def run(args: argparse.Namespace) -> int:
    if not (os.isatty(0) and sys.stdout.isatty()):
        raise VeeryError("the dashboard needs a terminal", "`veery ls` and `veery watch` do not.")
    from veery.dashboard.app import Dashboard

    gc.freeze()
    app = Dashboard(args.label)
    app.run()
    sys.stdout.flush()
    os._exit(app.return_code or 0)  # taking the interpreter apart would only keep the user waiting
