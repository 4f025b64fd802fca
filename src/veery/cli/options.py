"""Arguments that several commands share."""

import argparse
from contextlib import suppress

from veery.model.states import State


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a name, an id or its start, or a pane id")


def state_argument(word: str) -> State:
    word = word.strip().lower()
    if word == "waiting":
        return State.WAITING
    if word not in list(State):
        raise argparse.ArgumentTypeError(f"{word!r} is not a state; use {', '.join(State)}")
    return State(word)


def timeout_argument(word: str) -> float:
    with suppress(ValueError):
        if 0 <= float(word) < 1e9:
            return float(word)
    raise argparse.ArgumentTypeError(f"{word!r} is not a number of seconds")


def positive_argument(word: str) -> float:
    with suppress(ValueError):
        if 0 < float(word) < 1e9:
            return float(word)
    raise argparse.ArgumentTypeError(f"{word!r} is not a number above zero")
