"""Spares a long-lived process from reading files again that have not changed."""

import os
import time
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from veery.system import files

P = ParamSpec("P")
T = TypeVar("T")
_MAX_FILES = 4096


def until_changed(read: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    """Cache a function that depends only on the file whose path is its first argument."""
    known: dict[str, tuple[object, T]] = {}

    @wraps(read)
    def cached(path: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        status = os.stat(path)
        stamp = (status.st_ino, status.st_size, status.st_ctime_ns, args, kwargs)
        if (entry := known.get(path)) and entry[0] == stamp:
            return entry[1]
        settled = time.time() - status.st_ctime > files.SETTLED_S
        value = read(path, *args, **kwargs)
        if len(known) >= _MAX_FILES:
            known.clear()
        if settled:
            known[path] = stamp, value
        return value

    return cached
