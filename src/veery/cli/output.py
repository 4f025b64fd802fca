"""Results go to stdout, messages to stderr."""

import json
import os
import sys
from collections.abc import Iterable

from veery.model.errors import Refused
from veery.model.text import plain

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None), flush=True)


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"veery: warning: {warning}")


def styled(text: str, style: str) -> str:
    """In colour on a terminal, and never under NO_COLOR."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if not (style and text and wanted and sys.stdout.isatty()):
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def confirm(question: str, flag: str = "--yes") -> bool:
    """Ask, with no as the default. With nobody there to answer, refuse and name the `flag`."""
    print(f"{plain(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        print(file=sys.stderr)
        raise Refused("there is no answer on standard input", f"Pass {flag} to go ahead.")
    return answer.strip().lower() in ("y", "yes")
