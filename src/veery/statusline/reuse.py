"""Keeps a line, with all that it depends on, so that `reuse.sh` can print it again without Python.

The kept file is a shell script of that one's checks. Its own time is from before anything was read.
"""

import os
import time
from contextlib import suppress

from veery.store import snapshot
from veery.system import files, paths

_VERSION = "1"  # as in the script. A change in what it and the kept file expect raises both.


def _quoted(*words: str) -> str:
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)


def wrapped_output() -> str | None:
    """What the user's own command has printed, if the script has just run it."""
    return os.environ.pop("VEERY_LINE_WRAPPED", None)


class Keeper:
    """Collects what one line is made of."""

    def __init__(self) -> None:
        self._began = time.time()
        self._told = os.environ.pop("VEERY_LINE", "")  # a wrapped command may run veery too
        self._is_possible = True
        self._checks: list[str] = []
        self._last_check = ""
        self.depend_on(__file__, paths.state("watcher.pid"), paths.state("watcher.stopped"))

    def give_up(self) -> None:
        self._is_possible = False

    def depend_on(self, *sources: str) -> None:
        """Name each file before it is read."""
        present = [path for path in sources if os.path.exists(path)]
        absent = [path for path in sources if path not in present]
        self._checks += [f"veery_older {_quoted(*present)}"] * bool(present)
        self._checks += [f"veery_absent {_quoted(*absent)}"] * bool(absent)

    def depend_on_input(self, before: bytes, after: bytes) -> None:
        """The parts on each side of the agent's clock."""
        parts = os.fsdecode(before), os.fsdecode(after.rstrip(b"\n"))
        self._checks.insert(0, f"veery_same_input {_quoted(*parts)}")

    def depend_on_watcher(self, worktree_key: str, keys: list[str]) -> None:
        """It must live, and go on confirming the facts with these keys."""
        pid = files.read_bytes(paths.state("watcher.pid")).partition(b" ")[0]
        dated = snapshot.asked_file(worktree_key), *map(snapshot.expiry_file, keys)
        self._checks.append(f"veery_lives {_quoted(os.fsdecode(pid))}")
        self._checks.append(f"veery_in_time {_quoted(*dated)}")

    def depend_on_output(self, command: str, output: str) -> None:
        self._last_check = f"veery_same_output {_quoted(command, output.rstrip(chr(10)))}"

    def keep(self, line: str) -> None:
        with suppress(OSError, ValueError):
            _write_script()
            if not (told := self._told).startswith(f"{_VERSION} line-"):
                return
            path = paths.state(snapshot.FOLDER, os.path.basename(told.split()[1]))
            checks = [f'[ "$VEERY_LINE" = {_quoted(told)} ]', *self._checks, self._last_check]
            steps = [*filter(None, checks), f"printf '%s\\n' {_quoted(line)}", "exit 0\n"]
            if self._is_possible and "\0" not in (script := " &&\n".join(steps)):
                files.write_atomic(path, os.fsencode(script), at=self._began - files.CLOCK_TICK_S)
                files.remove(f"{path}.busy")
            else:
                files.remove(path)


def _write_script() -> None:
    text = files.read_bytes(f"{os.path.dirname(__file__)}/reuse.sh")
    path = paths.state(snapshot.FOLDER, "reuse.sh")
    if not os.path.exists(path) or files.read_bytes(path) != text:
        files.write_atomic(path, text, durable=True)
