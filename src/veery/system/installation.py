"""This copy of veery, which can be upgraded in place while its processes run.

A process that then imported a module would mix two versions. So one that lives long either
restarts itself, or imports all that it needs beforehand.
"""

import os
import sys

import veery

_FRONT_ENDS = (
    "__main__",
    "api",
    "cli",
    "dashboard",
    "demo",
    "diagnose",
    "mcp",
    "statusline",
    "web",
)


def _stamp() -> tuple[int, int] | None:
    try:
        status = os.stat(veery.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


_STARTED_WITH = _stamp()


def is_changed() -> bool:
    """Whether veery has been upgraded or removed since this process started."""
    return _stamp() != _STARTED_WITH


def is_upgraded() -> bool:
    return _stamp() not in (_STARTED_WITH, None)


def restart_if_upgraded() -> None:
    """Run this process's command anew, under the same pid."""
    if is_upgraded():
        os.execv(sys.executable, sys.orig_argv)


def import_all() -> None:
    """Import the operations and every module below them."""
    for folder, _, names in os.walk(veery.__path__[0]):
        for name in names:
            path = os.path.relpath(f"{folder}/{name}", veery.__path__[0])
            if name.endswith(".py") and name != "__init__.py" and not path.startswith(_FRONT_ENDS):
                __import__(f"veery.{path.removesuffix('.py').replace('/', '.')}")
