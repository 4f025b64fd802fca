"""Asks a program for its version."""

import re
from collections.abc import Mapping
from contextlib import suppress

from veery.model.errors import VeeryError
from veery.system import paths, programs
from veery.system.file_cache import until_changed

# A wrapper, such as a version manager's, may print versions of its own first.
_LINE = r"(?m)^(?:[A-Za-z -]+ )?v?(\d+\.\d+\.\d+)\S*(?: \(Claude Code\))?\s*$"


def version_of(executable: str) -> str:
    """Empty if it does not say."""
    with suppress(VeeryError, OSError):
        return _ask(executable)
    return ""


def on_path(name: str, env: Mapping[str, str]) -> str:
    """The version of the program that this name would start."""
    return version_of(paths.executable(name, env))


@until_changed
def _ask(executable: str) -> str:
    done = programs.run([executable, "--version"], timeout_s=20)
    found = None if done.code else re.search(_LINE, done.out)
    return found[1] if found else ""
