"""Tells how far a long command has come, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from veery.cli.console import tell
from veery.model.errors import Warn

_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress() -> Iterator[Warn]:
    """On a terminal each text takes the place of the last, and none stays."""
    if not sys.stderr.isatty():
        yield lambda text: tell(f"veery: {text}")
        return
    try:
        yield lambda text: print(f"{_CLEAR_LINE}{text}", end="", file=sys.stderr, flush=True)
    finally:
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
