"""Reads and writes a JSON file that carries a version. Light enough for the status line."""

import json
import os
import time

from veery.model import loose
from veery.model.errors import Damaged, TooNew
from veery.model.loose import Json
from veery.system import files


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
