"""What `spawn` gives a launcher. It goes through a named pipe, so the caller's environment, with
its secrets, is never on disk or in a list of processes."""

import errno
import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from veery.model.errors import VeeryError
from veery.store import workers as store
from veery.system import files
from veery.system.polling import poll

TIMEOUT_S = 60


class LaunchSpec(NamedTuple):
    command: Sequence[str]
    env: Mapping[str, str]
    umask: int
    log_limit: int
    cwd: str = ""  # if not the worker's own


def pipe(worker_id: str) -> str:
    return os.path.join(store.run_folder(worker_id), "handover")


def kept_prompt(worker_id: str) -> str:
    return os.path.join(store.run_folder(worker_id), "prompt")


def make_pipe(path: str) -> None:
    files.make_folder(os.path.dirname(path))
    files.remove(path)
    os.mkfifo(path, 0o600)


def write_spec(worker_id: str, spec: LaunchSpec) -> None:
    for _ in poll(TIMEOUT_S, first_s=0.005):
        try:
            descriptor = os.open(pipe(worker_id), os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno != errno.ENXIO:  # which means that nobody reads yet
                raise
        else:
            os.set_blocking(descriptor, True)
            with open(descriptor, "w", encoding="ascii") as file:
                json.dump(spec._asdict(), file)
            return
    raise VeeryError(f"the worker's launcher did not start within {TIMEOUT_S} s")


def read_spec(worker_id: str) -> LaunchSpec:
    with open(pipe(worker_id), encoding="ascii") as file:
        return LaunchSpec(**json.load(file))
