"""What the commands for workers share."""

import argparse
import sys
from collections.abc import Callable, Sequence

from veery.cli.output import print_json, tell, warn
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import resolve, resolve_or_folder
from veery.model.agent import Agent, Fleet
from veery.model.errors import UsageError, VeeryError
from veery.model.loose import Json
from veery.model.text import plain
from veery.operations import targets
from veery.workers.keyboard import LONGEST_TEXT


def add_names(parser: argparse.ArgumentParser, everyone: str) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="a worker's whole name or id")
    parser.add_argument("--all", action="store_true", help=everyone)


def add_losing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ignored", action="store_true", help="lose files that git ignores")
    parser.add_argument("--force", action="store_true", help="lose whatever is in the worktree")


def look() -> Fleet:
    fleet = scan_fleet()
    warn(fleet.warnings)
    return fleet


def target(word: str) -> Agent:
    return resolve(look(), word)


def target_folder(word: str) -> str:
    from veery.operations.merge import folder_of

    return folder_of(resolve_or_folder(look(), word))


def named_workers(args: argparse.Namespace) -> list[Agent]:
    if args.all == bool(args.names):
        raise UsageError("name the workers, or pass --all" + (", but not both" * args.all))
    return targets.all_workers(look()) if args.all else targets.workers_named(look(), args.names)


def read_text(path: str) -> str:
    """From a file, or from standard input for `-`."""
    if path == "-":
        data = sys.stdin.buffer.read(LONGEST_TEXT * 2) if sys.stdin else b""
    else:
        with open(path, "rb") as file:
            data = file.read(LONGEST_TEXT * 2)
    source = "standard input" if path == "-" else path
    if len(data) > LONGEST_TEXT:
        raise UsageError(
            f"{source} is longer than {LONGEST_TEXT >> 20} MB", "Send its name instead."
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{source} is not UTF-8 text", "Save it as UTF-8.") from None


def report(args: argparse.Namespace, agent: Agent, text: str, **fields: object) -> None:
    if args.json:
        print_json({"version": 1, "id": agent.id, "name": agent.name, **fields})
    else:
        print(plain(text))


def for_each(
    args: argparse.Namespace, workers: Sequence[Agent], act: Callable[[Agent], tuple[str, Json]]
) -> int:
    """One failure does not stop the others. The exit code is that of the worst."""
    rows, codes = [], []
    for worker in workers:
        try:
            text, fields = act(worker)
        except VeeryError as error:
            tell(f"veery: {worker.name}: {error}")
            codes.append(error.exit_code)
            text, fields = "", {"error": error.cause}
            fields |= {"losses": [loss._asdict() for loss in getattr(error, "losses", ())]}
        rows.append({"id": worker.id, "name": worker.name, "error": None, **fields})
        if text and not args.json:
            print(plain(text), flush=True)
    if args.json:
        print_json({"version": 1, "workers": rows})
    elif not workers:
        tell("No worker needs it.")
    return min(codes, default=0)
