"""The runner's environments, and the standby that has a copy of them."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.store import queues, workers
from veery.system import files, programs
from veery.system.processes import Processes, own_id
from veery.watcher.runner import control
from veery.watcher.runner.control import Environment


class Environments:
    def __init__(self, inherited: Json, wake: Callable[[], None]) -> None:
        self._held = {id: Environment(*each) for id, each in inherited.items()}
        self._wake, self._lock = wake, threading.Lock()
        self._standby: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        files.remove(control.pipe())
        os.mkfifo(control.pipe(), 0o600)
        lines = open(os.open(control.pipe(), os.O_RDWR), "rb")  # noqa: SIM115
        self.tend()
        threading.Thread(target=self._receive, args=(lines,), daemon=True).start()

    def get(self, worker_id: str) -> Environment | None:
        return self._held.get(worker_id)

    def _receive(self, lines: Iterable[bytes]) -> None:
        for lent in loose.objects(lines):
            with self._lock, suppress(OSError, VeeryError):
                self._held |= {id: Environment(*each) for id, each in lent.items()}
                self._share()
            self._wake()

    def tend(self) -> None:
        """Forget what is no longer needed, and replace a standby that has died."""
        with self._lock:
            needed = {id: each for id, each in self._held.items() if _is_needed(id)}
            if needed != self._held or self._standby is None or self._standby.poll() is not None:
                self._held = needed
                self._share()

    def _share(self) -> None:
        if self._is_closed:
            return
        if self._standby is None or self._standby.poll() is not None:
            self._standby = programs.start_veery("_standby", env=os.environ, fed=True)
        assert self._standby.stdin
        with suppress(BrokenPipeError):
            self._standby.stdin.write(json.dumps(self._held).encode() + b"\n")
            self._standby.stdin.flush()
        standby = Processes().get(self._standby.pid)
        processes = (own_id(), *([standby.id] if standby else []))
        queues.RUNNER.save(queues.Runner(processes, tuple(self._held)))

    def hand_over(self) -> None:
        """Before this process ends after an upgrade: a standby of the new version takes over."""
        with self._lock:
            self._end_standby()
            self._share()
            self._is_closed = True

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end_standby()
            queues.RUNNER.remove()

    def _end_standby(self) -> None:
        if self._standby:
            self._standby.kill()
            self._standby.wait()


def _is_needed(worker_id: str) -> bool:
    with suppress(VeeryError):
        worker = workers.find(worker_id)
        return bool(worker and not worker.killed and (worker.pending or worker.land))
    return True
