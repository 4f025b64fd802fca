"""The arguments that several commands share, and how they report on agents."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from veery.cli.console import fail, print_json, tell
from veery.model.errors import UsageError, VeeryError
from veery.model.loose import Json
from veery.model.states import State
from veery.model.text import MAX_PROMPT_BYTES, plain
from veery.model.times import parse_since

if TYPE_CHECKING:
    from veery.model.agent import Agent


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a name, an id or its start, or a pane id")


def add_port(parser: argparse.ArgumentParser, default: int) -> None:
    def port(word: str) -> int:
        if not (word.isdecimal() and int(word) <= 65535):
            raise argparse.ArgumentTypeError(f"{word!r} is not a port")
        return int(word)

    about = f"of the page (default {default}); 0 takes a free one"
    parser.add_argument("--port", metavar="N", type=port, default=default, help=about)


def parse_state(word: str) -> State:
    word = word.strip().lower()
    if word == "waiting":
        return State.WAITING
    if word not in list(State):
        raise argparse.ArgumentTypeError(f"{word!r} is not a state; use {', '.join(State)}")
    return State(word)


def parse_seconds(word: str) -> float:
    with suppress(ValueError):
        if 0 <= float(word) < 1e9:
            return float(word)
    raise argparse.ArgumentTypeError(f"{word!r} is not a number of seconds")


def parse_positive(word: str) -> float:
    with suppress(ValueError):
        if 0 < float(word) < 1e9:
            return float(word)
    raise argparse.ArgumentTypeError(f"{word!r} is not a number above zero")


def parse_time(word: str) -> float:
    try:
        return parse_since(word, time.time())
    except (ValueError, OverflowError, OSError):
        ways = "8h, 2d, 22:00, yesterday or 2026-03-02"
        raise argparse.ArgumentTypeError(f"{word!r} is not a time, such as {ways}") from None


def add_since(parser: argparse.ArgumentParser) -> None:
    about = "such as 8h, 2d or 2026-03-02"
    parser.add_argument("--since", metavar="TIME", type=parse_time, default=0.0, help=about)


def parse_dollars(word: str) -> float:
    return parse_positive(word.strip().removeprefix("$"))


def parse_count(word: str) -> int:
    if not (word.strip().isdecimal() and 0 < int(word) < 10**9):
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number above zero")
    return int(word)


def add_tag(parser: argparse.ArgumentParser) -> None:
    about = "every worker with this tag; if given again, with all of them"
    parser.add_argument("--tag", metavar="T", action="append", default=[], help=about)


def require_targets(words: Sequence[str], args: argparse.Namespace) -> None:
    if bool(words) == bool(args.tag):
        raise UsageError("name the agents, or pass --tag" + ", but not both" * bool(words))


def add_names(parser: argparse.ArgumentParser, everyone: str) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="a worker's whole name or id")
    parser.add_argument("--all", action="store_true", help=everyone)


def add_losing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ignored", action="store_true", help="lose files that git ignores")
    parser.add_argument("--force", action="store_true", help="lose whatever is in the worktree")


def add_approval(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--yes", action="store_true", help="approve the project's check and set-up commands")
    about = "approve a command only if this is its exact text"
    add("--approve", metavar="TEXT", action="append", default=[], help=about)


def worker_names(args: argparse.Namespace) -> list[str]:
    if args.all == bool(args.names):
        raise UsageError("name the workers, or pass --all" + (", but not both" * args.all))
    return list(args.names)


def report(args: argparse.Namespace, agent: Agent, text: str, **fields: object) -> None:
    if args.json:
        print_json({"id": agent.id, "name": agent.name, **fields})
    else:
        print(plain(text))


def for_each(
    args: argparse.Namespace,
    workers: Sequence[Agent],
    act: Callable[[Agent], tuple[str, Json]],
    none: str = "No worker needs it.",
) -> int:
    """Act on each worker. One failure does not stop the others. The worst is the result."""
    rows, errors = [], []
    for worker in workers:
        try:
            text, fields = act(worker)
        except VeeryError as error:
            tell(f"veery: {worker.name}: {error}")
            errors.append(error)
            text, fields = "", {"error": error.cause, "code": error.code, "losses": []} | error.data
        rows.append({"id": worker.id, "name": worker.name, "error": None, **fields})
        if text and not args.json:
            print(plain(text), flush=True)
    if errors:
        worst = min(errors, key=lambda error: error.exit_code)
        return fail(worst, {"workers": rows} if args.json else None, quiet=True)
    if args.json:
        print_json({"workers": rows})
    elif not workers:
        tell(none)
    return 0


def read_text(path: str) -> str:
    """The text of a file, or of standard input for `-`."""
    with (
        open(path, "rb") if path != "-" else nullcontext(getattr(sys.stdin, "buffer", None)) as file
    ):
        data = file.read(MAX_PROMPT_BYTES * 2) if file else b""
    source = "standard input" if path == "-" else path
    if len(data) > MAX_PROMPT_BYTES:
        raise UsageError(
            f"{source} is longer than {MAX_PROMPT_BYTES >> 20} MB", "Send its name instead."
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{source} is not UTF-8 text", "Save it as UTF-8.") from None
