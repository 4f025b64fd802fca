"""The copy of `hook.sh` in the user's home folder, which the registered command runs."""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress

from veery.agents.protocols.installer import HOOK_SCRIPT
from veery.model.errors import TooNew
from veery.store.plan import Draft
from veery.system import files, paths


def path() -> str:
    return os.path.join(paths.home(), HOOK_SCRIPT)


def own_executable() -> str:
    """The `veery` command of this installation; empty if it has none."""
    beside_python = os.path.join(os.path.dirname(sys.executable), "veery")
    for candidate in (sys.argv[0], beside_python, shutil.which("veery") or ""):
        if os.path.basename(candidate) == "veery" and os.path.isfile(candidate):
            return os.path.realpath(candidate)
    return ""


def _template() -> str:
    return files.read_bytes(os.path.join(os.path.dirname(__file__), "hook.sh")).decode()


def text(executable: str) -> str:
    return _template().replace("@VEERY@", shlex.quote(executable))


def recorded_in(script: str) -> str | None:
    """The executable that a script names; None unless it is just as this version writes it."""
    head, _, tail = _template().partition("@VEERY@")
    with suppress(ValueError):
        (executable,) = shlex.split(script.removeprefix(head).removesuffix(tail))
        return executable if text(executable) == script else None
    return None


def _version(script: str) -> int:
    found = re.match(r"# veery's hook, version ([0-9]{1,6})", script)
    return int(found[1]) if found else 0


def refuse_newer(draft: Draft) -> None:
    if _version(draft.before or "") > _version(_template()):
        raise TooNew(f"{draft.path} was written by a newer veery", "Upgrade this veery.")
