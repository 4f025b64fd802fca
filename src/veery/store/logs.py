"""veery's own logs: timestamped, capped, and never a cause of failure."""

import sys
import time

from veery import __version__
from veery.model.errors import VeeryError
from veery.model.times import iso
from veery.system import files, paths

_MAX_BYTES = 512 << 10  # for a log, and again for its one predecessor


def log(name: str, *entries: str) -> str | None:
    """Append to `logs/NAME.log`. Returns its path, or None if it cannot be written."""
    path = paths.state("logs", f"{name}.log")
    stamp = iso(time.time())
    text = "".join(f"{stamp} {entry}\n" for entry in entries)
    try:
        files.append_capped(path, text.encode(errors="replace"), _MAX_BYTES)
    except OSError:
        return None
    return path


def as_veery_error(error: Exception) -> VeeryError:
    """Any failure in the form that a user is told. A bug is logged first."""
    if isinstance(error, VeeryError):
        return error
    if isinstance(error, OSError):
        return VeeryError(files.describe(error), code="system")
    fix = f"The details for a bug report are in {path}" if (path := log_crash(error)) else ""
    return VeeryError(f"this is a bug in veery: {type(error).__name__}: {error}", fix, code="bug")


def log_crash(error: BaseException) -> str | None:
    import traceback

    versions = f"veery {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
    return log("errors", f"{versions}\n{''.join(traceback.format_exception(error))}")
