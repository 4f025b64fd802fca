"""Runs a user's shell command into a log, so that nothing of it outlives veery by accident."""

import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import BinaryIO, Self

from veery.system.polling import poll
from veery.system.signals import uninterrupted

MAX_LOG_BYTES = 4 << 20
_MAX_RUNNING_LOG_BYTES = 64 << 20  # higher, since what it writes during a cut is lost
_GRACE_S = 3.0
# The guard ends the whole process group when its pipe closes without a line, even if veery is
# killed. While it lives, the group's id cannot come to mean other processes.
_GUARDED = """exec 3<&0 </dev/null
(trap '' TERM INT HUP; read -r line <&3 || kill -s KILL 0) >/dev/null 2>&1 &
exec sh -c "$1" 3<&-"""


class Shell:
    """Leaving the `with` ends the command and all that it has started, unless it is released.

    `log` is a file, open for reading and appending: a server that is left running would hold a
    pipe open.
    """

    def __init__(self, command: str, cwd: str, env: Mapping[str, str], log: BinaryIO) -> None:
        self._log, self._released = log, False
        self._process = subprocess.Popen(
            ["sh", "-c", _GUARDED, "sh", command],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=cwd,
            env=env,
            start_new_session=True,
        )

    def wait(self, timeout_s: float) -> int | None:
        """The exit code, or None at the timeout."""
        for _ in poll(timeout_s, first_s=0.002, max_s=0.1):
            code = self._process.poll()
            self._trim_log(_MAX_RUNNING_LOG_BYTES if code is None else MAX_LOG_BYTES)
            if code is not None:
                return code if code >= 0 else 128 - code
        return None

    def _trim_log(self, limit: int) -> None:
        log, half = self._log.fileno(), MAX_LOG_BYTES // 2
        if (size := os.fstat(log).st_size) > limit:
            end = os.pread(log, half, size - half).partition(b"\n")[2]
            os.ftruncate(log, 0)
            os.write(log, b"[the start of this log was dropped]\n" + end)

    def release(self) -> None:
        """Let what it has left running go on."""
        self._released = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        with uninterrupted():
            if not self._released:
                self._signal(signal.SIGTERM)
                self.wait(_GRACE_S)
                self._signal(signal.SIGKILL)
            self._process.communicate(b"\n")

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)
