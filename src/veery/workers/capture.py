"""Brings what a worker prints, in a pane or into a pipe, to its log."""

import os
import select
import shlex
import signal
import time
from collections.abc import Mapping
from contextlib import suppress

from veery.store import workers as store
from veery.store.workers import Worker
from veery.system import files
from veery.workers import launch_pipe
from veery.workers.logfile import LogWriter

_RESTARTED = b"\x1b[?1049l\r\n[veery: started again]\r\n"
_END = b"\x1b]7791;veery\x07"  # shows nothing; once it is back from tmux, the log is whole


class Capture:
    """`source` is the descriptor to wait on, for as long as more can come."""

    def __init__(self, worker: Worker, limit: int) -> None:
        self._worker = worker
        self.log = LogWriter(store.run_folder(worker.id), limit)
        self.source: int | None = None

    def begin(self, env: Mapping[str, str]) -> int | None:
        """Returns the descriptor for the command's output; None if that is the pane."""
        writing = None
        if self._worker.socket:
            self._claim_pane(env)
        else:
            self.source, writing = os.pipe()
        if any(self.log.position):
            self.log.write(_RESTARTED)
        return writing

    def _claim_pane(self, env: Mapping[str, str]) -> None:
        """All before the command starts, so that neither its first byte nor its exit is missed."""
        from veery.system import tmux

        pane = tmux.checked(os.environ.get("TMUX_PANE", ""))
        pipe = os.path.join(store.run_folder(self._worker.id), "output")
        launch_pipe.make_pipe(pipe)
        copy = tmux.literal(f"exec cat >{shlex.quote(pipe)}").replace("%", "%%")
        marker = store.marker_prefix() + self._worker.id
        try:
            tmux.Tmux(self._worker.socket).run(
                ["set", "-p", "-t", pane, "@veery_worker", marker],
                ["set", "-p", "-t", pane, "remain-on-exit", "on"],
                ["pipe-pane", "-t", pane, copy],
                env=env,
                timeout=launch_pipe.TIMEOUT_S,
            )
            signal.alarm(launch_pipe.TIMEOUT_S)
            self.source = os.open(pipe, os.O_RDONLY)
            signal.alarm(0)
        finally:
            files.remove(pipe)

    def pump(self) -> bytes:
        assert self.source is not None
        data = os.read(self.source, 1 << 16)
        self.log.write(data.replace(_END, b""))
        if not data:
            os.close(self.source)
            self.source = None
        return data

    def drain(self) -> None:
        """Bring the log up to the command's last byte."""
        patience = 0.0
        if self._worker.socket:
            with suppress(OSError):
                os.write(1, _END)
                patience = 2.0
        deadline, tail = time.monotonic() + 2, b""
        while self.source is not None and _END not in tail and time.monotonic() < deadline:
            if not select.select([self.source], [], [], patience)[0]:
                break
            tail = tail[-len(_END) :] + self.pump()
