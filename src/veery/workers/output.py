"""Captures what a worker prints into numbered log files. The first and the last two are kept."""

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

GAP = b"\r\n[veery: output was left out here, to keep the log within its limit]\r\n"
_RESTARTED = b"\x1b[?1049l\r\n[veery: started again]\r\n"
_END = b"\x1b]7791;veery\x07"  # shows nothing; once it is back from tmux, the log is whole


def _parts(folder: str) -> list[int]:
    stems = (name.removesuffix(".log") for name in files.names_in(folder))
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def _path(folder: str, part: int) -> str:
    return os.path.join(folder, f"{part}.log")


class LogWriter:
    """Writes a worker's log. It never fails: a full disk must not stall or end the worker."""

    def __init__(self, folder: str, limit: int) -> None:
        self._folder = folder
        self._part_size = max(limit // 3, 1024)
        self._part = max(_parts(folder), default=0)
        self._size = 0
        with suppress(OSError):
            self._size = os.path.getsize(_path(folder, self._part))

    @property
    def position(self) -> tuple[int, int]:
        return self._part, self._size

    def write(self, data: bytes) -> None:
        with suppress(OSError):
            while data:
                if self._size >= self._part_size:
                    self._part, self._size = self._part + 1, 0
                    if self._part > 2:
                        files.remove(_path(self._folder, self._part - 2))
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
                descriptor = os.open(_path(self._folder, self._part), flags, 0o600)
                try:
                    written = os.write(descriptor, data[: self._part_size - self._size])
                finally:
                    os.close(descriptor)
                self._size += written
                data = data[written:]


class LogReader:
    def __init__(self, folder: str, position: tuple[int, ...] = (0, 0)) -> None:
        self._folder = folder
        self._part, self._offset = position

    def read(self) -> bytes:
        """The output that has been written since the last call."""
        found = []
        for part in _parts(self._folder):
            if part < self._part:
                continue
            with suppress(FileNotFoundError), files.open_regular(_path(self._folder, part)) as file:
                if part > self._part + 1:
                    found.append(GAP)
                file.seek(self._offset if part == self._part else 0)
                found.append(file.read())
                self._part, self._offset = part, file.tell()
        return b"".join(found)


class Capture:
    """Copies output to the log. `source` is the descriptor to wait on while more can come."""

    def __init__(self, worker: Worker, limit: int) -> None:
        self._worker = worker
        self.log = LogWriter(store.run_folder(worker.id), limit)
        self.source: int | None = None

    def begin(self, env: Mapping[str, str]) -> int | None:
        """Begin capturing. Returns the descriptor for the output; None if that is the pane."""
        writing = None
        if self._worker.socket:
            self._claim_pane(env)
        else:
            self.source, writing = os.pipe()
        if any(self.log.position):
            self.log.write(_RESTARTED)
        return writing

    def _claim_pane(self, env: Mapping[str, str]) -> None:
        """Mark and pipe the pane before the command starts, so that no byte or exit is missed."""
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
                timeout_s=launch_pipe.TIMEOUT_S,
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
        wait_s = 0.0
        if self._worker.socket:
            with suppress(OSError):
                os.write(1, _END)
                wait_s = 2.0
        deadline, tail = time.monotonic() + 2, b""
        while self.source is not None and _END not in tail and time.monotonic() < deadline:
            if not select.select([self.source], [], [], wait_s)[0]:
                break
            tail = tail[-len(_END) :] + self.pump()
