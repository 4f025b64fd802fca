"""Try veery on simulated agents. It needs tmux and git, and no agent or API key.

They run in a throw-away home, repository and tmux server, which go when you quit.

examples:
  veery demo          the dashboard
  veery demo --web    the page
"""

import argparse
import os
import signal
import subprocess
import sys

from veery.cli.console import tell
from veery.cli.options import add_json, add_port
from veery.demo.sandbox import LABEL, demo_sandbox
from veery.model.errors import UsageError, VeeryError
from veery.system.programs import veery_command

_ENDINGS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--web", action="store_true", help="serve the page, as `veery web` does")
    add_port(parser, 0)
    add_json(parser)


def _leave(number: int, frame: object) -> None:
    for ending in _ENDINGS:  # a second signal must not cut the cleaning short
        signal.signal(ending, signal.SIG_IGN)
    raise SystemExit(128 + number)


def run(args: argparse.Namespace) -> int:
    if (args.port or args.json) and not args.web:
        raise UsageError("--port and --json are for the page", "Add --web.")
    if not (args.web or (os.isatty(0) and sys.stdout.isatty())):
        raise VeeryError("the demo needs a terminal", "`veery demo --web` does not.")
    shown = ["web", f"--port={args.port}", *["--json"] * args.json] if args.web else ["dashboard"]
    for ending in _ENDINGS:
        signal.signal(ending, _leave)
    tell("Starting simulated agents…")
    with demo_sandbox() as sandbox:
        command = veery_command(*shown, "--label", LABEL)
        done = subprocess.run(command, env=sandbox.env, cwd=f"{sandbox.home}/code/shop")
    tell("The demo has left nothing behind. `veery` shows your own agents.")
    return done.returncode
