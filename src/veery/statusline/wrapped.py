"""Runs the user's earlier status line, without letting it hold up the rest."""

import os
import select
import time
from contextlib import suppress

from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.statusline.reuse import Keeper, wrapped_output
from veery.store.format import Format
from veery.system import files, paths

_FORMAT = Format("cache/statusline-{key}.json", Json)
_WAIT_S = 1.0
_TIMEOUT_S = 15
_MAX_OUTPUT = 4000


class Wrapped:
    """A command in a process of its own, which may outlast this one and then stores its output.

    So a slow command shows a refresh late, and one that still runs is not started again.
    """

    def __init__(self, command: str, stdin: bytes, session: str, keeper: Keeper) -> None:
        self._key, self._command, self._keeper = paths.key(f"{session} {command}"), command, keeper
        self._fresh = wrapped_output()
        if self._fresh is not None:
            return
        self._deadline = time.monotonic() + _WAIT_S
        self._reading, writing = os.pipe()
        if os.fork() == 0:
            try:
                _detach()
                self._run(command, stdin, writing)
            finally:
                os._exit(0)
        os.close(writing)

    def _run(self, command: str, stdin: bytes, writing: int) -> None:
        from contextlib import ExitStack

        from veery.system import programs

        with ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(files.lock(f"{_FORMAT.path(self._key)}.lock", 0))
            try:
                done = programs.run(["/bin/sh", "-c", command], stdin=stdin, timeout_s=_TIMEOUT_S)
                output = done.out[:_MAX_OUTPUT]
            except VeeryError:
                output = ""
            with suppress(OSError, VeeryError):
                _FORMAT.save({"output": output}, self._key)
        os.write(writing, os.fsencode(output or "\n"))

    def output(self) -> str:
        """The output of this run if it comes in time, else that of the last."""
        if self._fresh is None:
            with open(self._reading, "rb") as pipe:
                ready = select.select([pipe], [], [], max(self._deadline - time.monotonic(), 0))[0]
                self._fresh = os.fsdecode(pipe.read()) or None if ready else None
        if self._fresh is not None:
            self._keeper.depend_on_output(self._command, self._fresh)
            return self._fresh[:_MAX_OUTPUT]
        self._keeper.give_up()
        return loose.text(_FORMAT.load(self._key) or {}, "output")


def _detach() -> None:
    """The agent waits for whoever holds the status line's output open."""
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
