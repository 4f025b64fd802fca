"""The state of an autonomous "Ralph" loop, from either of the files that such loops keep."""

import os
import re

from veery.agents import LOOP_FILES
from veery.model import loose
from veery.model.errors import Warn
from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.times import iso, parse_iso
from veery.system import files
from veery.system.file_cache import until_changed
from veery.system.processes import Processes


def read_loop(worktree: str, warn: Warn) -> Json | None:
    """The loop's state, from the newest of its files that can be read."""
    stamps = {name: files.modified_at(os.path.join(worktree, name)) for name in LOOP_FILES}
    for at, name in sorted(((at, name) for name, at in stamps.items() if at), reverse=True):
        path = os.path.join(worktree, name)
        try:
            fields = _fields(path)
        except FileNotFoundError:
            continue
        except (OSError, ValueError) as error:
            warn(f"{path} is left out: {getattr(error, 'strerror', None) or error}")
            continue
        pid = _whole(fields, "terminal_pid")
        return {
            "status": one_line(loose.text(fields, "status"), 40).lower() or "unknown",
            "iteration": _whole(fields, "current_iteration", "iteration"),
            "max_iterations": _whole(fields, "max_iterations") or None,
            "task": one_line(loose.text(fields, "task")) or None,
            "started_at": iso(parse_iso(fields.get("started_at"))),
            "updated_at": iso(at),
            "alive": Processes().owner(pid, at) is not None if pid else None,
            "file": name,
        }
    return None


def _whole(fields: Json, *keys: str) -> int | None:
    words = (str(fields.get(key)).strip().removesuffix(".0") for key in keys)
    return next((int(word) for word in words if word.isdecimal() and len(word) < 10), None)


@until_changed
def _fields(path: str) -> Json:
    data = files.read_bytes(path, 1 << 20)
    if path.endswith(".json"):
        return loose.parse_object(data)
    parts = re.split(r"(?m)^---\s*$", data.decode("utf-8-sig").lstrip(), maxsplit=2)
    if len(parts) < 3 or parts[0]:
        raise ValueError("it has no front matter")
    pairs = (line.partition(":") for line in parts[1].splitlines())
    front = {k.strip().lower(): v.partition(" #")[0].strip().strip("\"'") for k, _, v in pairs}
    active = front.get("active", "true").lower() in ("true", "yes", "on")
    return {**front, "status": "running" if active else "stopped", "task": parts[2]}


LOOPS = read_loop
