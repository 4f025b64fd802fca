"""Try the dashboard on simulated agents. It needs tmux and git, and no agent or API key.

They run in a throw-away home, repository and tmux server, which go when you quit.

examples:
  veery demo
"""

import argparse
import os
import signal
import subprocess
import sys

from veery.cli.console import tell
from veery.demo.sandbox import LABEL, demo_sandbox
from veery.model.errors import VeeryError
from veery.system.programs import veery_command

_ENDINGS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)


def arguments(parser: argparse.ArgumentParser) -> None:
    pass


def _leave(number: int, frame: object) -> None:
    for ending in _ENDINGS:  # a second signal must not cut the cleaning short
        signal.signal(ending, signal.SIG_IGN)
    raise SystemExit(128 + number)


def run(args: argparse.Namespace) -> int:
    if not (os.isatty(0) and sys.stdout.isatty()):
        raise VeeryError("the demo needs a terminal")
    for ending in _ENDINGS:
        signal.signal(ending, _leave)
    tell("Starting simulated agents…")
    with demo_sandbox() as sandbox:
        dashboard = veery_command("dashboard", "--label", LABEL)
        done = subprocess.run(dashboard, env=sandbox.env, cwd=f"{sandbox.home}/code/shop")
    tell("The demo has left nothing behind. `veery` shows your own agents.")
    return done.returncode
