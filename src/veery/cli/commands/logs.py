"""Show what a worker has printed, also after it has ended.

For a full-screen agent that is its conversation: prompts, answers and tool calls.

examples:
  veery logs tests --lines 20
  veery logs tax -f            go on until it ends
  veery logs tax --screen      what its terminal shows, a start-up dialog for instance
"""

import argparse
import sys

from veery.cli.console import print_json
from veery.cli.options import add_target
from veery.model.errors import UsageError
from veery.model.text import plain
from veery.operations.logs import logs, raw_logs
from veery.operations.targets import find_agent


def _count(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a number of lines")
    return int(word)


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add = parser.add_argument
    add("--follow", "-f", action="store_true", help="keep printing until it ends")
    add("--lines", "-n", metavar="N", type=_count, help="start with only the last N lines")
    add("--screen", action="store_true", help="an agent's terminal, and not its conversation")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--raw", action="store_true", help="the bytes, with their escape codes")
    form.add_argument("--json", action="store_true", help="print JSON; with -f, one for each batch")


def run(args: argparse.Namespace) -> None:
    if args.raw and args.lines is not None:
        raise UsageError("--raw gives bytes, not lines", "Pipe it through `tail`.")
    agent = find_agent(args.target, args.warn)
    if args.raw:
        for data in raw_logs(agent, follow=args.follow):
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
        return
    for number, lines in enumerate(logs(agent, follow=args.follow, screen=args.screen)):
        if number == 0 and args.lines is not None:
            lines = lines[max(len(lines) - args.lines, 0) :]
        if args.json and (lines or number == 0):
            print_json({"id": agent.id, "name": agent.name, "lines": lines})
        elif lines:
            print("\n".join(map(plain, lines)), flush=True)
