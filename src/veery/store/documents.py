"""JSON files that carry a version."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.system import files

T = TypeVar("T")
# What taking a document apart raises when it has not the shape that veery gave it.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


class Damaged(VeeryError):
    pass


class TooNew(VeeryError):
    """A later veery wrote it. It must not be rewritten, moved or removed."""


def load(path: str, version: int) -> Json | None:
    """None when there is no such file. Raises Damaged, TooNew or OSError."""
    try:
        document = loose.parse_object(files.read_bytes(path, 16 << 20))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError as error:
        raise Damaged(f"{path} is damaged: {error}") from None
    found = loose.number(document, "version")
    if found is None:
        raise Damaged(f"{path} is damaged: it has no version")
    if found > version:
        raise TooNew(f"{path} was written by a newer veery", "Upgrade veery to read it.")
    return document


def save(path: str, version: int, content: Json, *, durable: bool = False) -> None:
    """Replaces what is there, so `load` it first: that refuses a newer version."""
    data = json.dumps({"version": version, **content}, separators=(",", ":"))
    files.write_atomic(path, data.encode() + b"\n", durable=durable)


def set_aside(path: str) -> str:
    """Move a damaged file out of the way, and return where it now is."""
    kept = f"{path}.damaged-{time.time_ns()}"
    os.replace(path, kept)
    return kept


class Loaded(NamedTuple, Generic[T]):
    value: T | None
    writable: bool  # whether saving in its place would lose nothing


def load_lenient(
    path: str, version: int, parse: Callable[[Json], T], warn: Callable[[str], None]
) -> Loaded[T]:
    """For a file that a command can do without. A damaged one is set aside, with a warning."""
    try:
        document = load(path, version)
        return Loaded(None if document is None else parse(document), True)
    except TooNew as error:
        warn(f"{error.cause}; upgrade veery to read it")
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
    except (Damaged, *MALFORMED):
        with suppress(OSError):
            warn(f"{path} was damaged, and is kept as {set_aside(path)}")
            return Loaded(None, True)
        warn(f"{path} is damaged")
    return Loaded(None, False)
