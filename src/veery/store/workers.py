"""One record for each worker, in `workers/ID.json`.

A worker's launcher holds a copy in memory, from which a damaged record is written again.
"""

import os
import signal
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from types import MappingProxyType
from typing import Any, NamedTuple

from veery.model.errors import MALFORMED, Damaged, NoSuchTarget, VeeryError
from veery.model.loose import Json
from veery.model.process import ProcessId
from veery.model.worker import Conversation
from veery.store import documents
from veery.system import files, paths
from veery.system.memo import until_changed
from veery.system.processes import Processes, send_signal

VERSION = 1
MARKER = "VEERY_WORKER_ID"  # in the environment of a worker, and so of all that it starts
LAUNCH = "_launch"
SYNC = signal.SIGURG  # tells a launcher to look at its record; any other process ignores it
_WARN_FOR_S = 600  # seconds; the watcher may be the first to meet the damage, and nobody reads it


class Worker(NamedTuple):
    id: str
    name: str
    project: str  # the path within which the name is unique
    command: tuple[str, ...]
    cwd: str
    env: Mapping[str, str] = MappingProxyType({})
    tags: tuple[str, ...] = ()
    program: str = ""  # the agent program that the command starts, if any
    interactive: bool = False  # whether that program has an input box
    socket: str = ""  # empty for a background worker
    session: str = ""  # empty for veery's own
    worktree: str = ""  # one that was made for this worker
    ready_pattern: str = ""
    started_by_agent: bool = False
    prompt: str = ""  # "kept", "sending", "failed", or the receipt of the first prompt
    conversations: tuple[Conversation, ...] = ()  # oldest first
    # The present run. `fresh_run` resets these.
    started_at: float = 0.0
    config_dir: str = ""  # of its agent program, which a reader's own environment may not name
    starter: ProcessId | None = None  # the command that is starting it
    launcher: ProcessId | None = None
    process: ProcessId | None = None
    output_from: tuple[int, ...] = (0, 0)  # where this run begins in the log
    failure: str = ""  # why the command could not be started
    ended_at: float = 0.0
    exit_code: int | None = None
    signal: int | None = None
    hung_up: bool = False  # its pane, tmux server or machine went down
    killed: bool = False  # by veery

    def fresh_run(self, starter: ProcessId) -> "Worker":
        lasting: Any = self[: self._fields.index("started_at")]
        return Worker(*lasting)._replace(started_at=time.time(), starter=starter)

    def is_alive(self, processes: Processes) -> bool:
        """One that is still being started counts."""
        wanted = self.process or self.starter
        return not self.ended_at and wanted is not None and processes.find(wanted) is not None

    @property
    def cut_short(self) -> bool:
        """Whether an ended worker was stopped from outside, and did not finish by itself."""
        by_signal = (128 + signal.SIGHUP, 128 + signal.SIGKILL, 128 + signal.SIGTERM)
        return self.exit_code is None or self.hung_up or self.exit_code in by_signal

    def holding(self, conversation: Conversation) -> "Worker":
        earlier = [c for c in self.conversations if c.session_id != conversation.session_id]
        return self._replace(conversations=(*earlier[-19:], conversation))


_SHAPES = Worker("", "", "", (), "", env={})._asdict()


def to_json(worker: Worker) -> Json:
    """Without the fields that are unset."""
    fields = worker._replace(env=dict(worker.env))._asdict()
    return {key: value for key, value in fields.items() if value or value != _SHAPES[key]}


def from_json(document: Json) -> Worker:
    values = {key: value for key, value in document.items() if key in _SHAPES}
    for key, value in values.items():
        shape = _SHAPES[key]
        if key in ("starter", "launcher", "process"):
            values[key] = ProcessId(int(value[0]), float(value[1]), str(value[2]))
        elif key == "conversations":
            values[key] = tuple(Conversation(*map(str, entry)) for entry in value)
        elif isinstance(shape, tuple) and isinstance(value, list):
            values[key] = tuple(map(int if shape else str, value))
        elif not isinstance(value, int if shape is None else type(shape)):
            raise ValueError(f"{key} has the wrong type")
    return Worker(**values)


def folder() -> str:
    return paths.state("workers")


def run_folder(worker_id: str) -> str:
    """Its log and its kept prompt."""
    return paths.state("output", worker_id)


def marker_prefix() -> str:
    """A worker's marker is this and its id, so a copied state folder claims no process or pane."""
    return f"{zlib.crc32(os.fsencode(os.path.realpath(paths.state()))):08x}."


def launch_arguments(worker_id: str) -> list[str]:
    return [LAUNCH, os.path.realpath(paths.state()), worker_id]


def launchers_of(worker_id: str) -> list[ProcessId]:
    """From the process table, for when the record does not say."""
    processes, wanted = Processes(), launch_arguments(worker_id)
    return [p.id for p in processes.all() if processes.argv(p.pid)[-3:] == wanted]


def locked(timeout: float = 60) -> AbstractContextManager[None]:
    """Hold this from reading a record to writing it."""
    return files.lock(paths.state("locks", "workers"), timeout)


def _path(worker_id: str) -> str:
    return f"{folder()}/{worker_id}.json"


@until_changed
def _load(path: str) -> Worker | None:
    if (document := documents.load(path, VERSION)) is None:
        return None
    try:
        return from_json(document)
    except MALFORMED as error:
        raise Damaged(f"{path} is damaged: {error}") from None


def peek(worker_id: str, path: str = "") -> Worker | None:
    """The record as it is on disk. Raises Damaged, TooNew or OSError."""
    path = path or _path(worker_id)
    try:
        worker = _load(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if worker and (worker.id != worker_id or not worker.command):
        raise Damaged(f"{path} is damaged: it is not this worker's record")
    return worker


def find(worker_id: str, path: str = "") -> Worker | None:
    try:
        return peek(worker_id, path)
    except Damaged:
        return _recover(worker_id)


def read(worker_id: str) -> Worker:
    if (worker := find(worker_id)) is None:
        raise NoSuchTarget(f"the worker {worker_id} has been cleaned")
    return worker


def read_all() -> tuple[list[Worker], list[str]]:
    """The workers, and warnings about the records that cannot be used."""
    workers, warnings, where = [], [], folder()
    try:
        names = files.names_in(where)
    except OSError as error:
        return [], [f"cannot read {files.describe(error)}"]
    for name in names:
        try:
            if name.endswith(".json") and (worker := find(name[:-5], f"{where}/{name}")):
                workers.append(worker)
        except VeeryError as error:
            warnings.append(error.cause)
        except OSError as error:
            warnings.append(f"cannot use {files.describe(error)}")
    return workers, [*warnings, *_damage_warnings()]


def write(worker: Worker) -> None:
    documents.save(_path(worker.id), VERSION, to_json(worker), durable=True)
    if worker.launcher and worker.launcher.pid != os.getpid():
        send_signal(worker.launcher, SYNC)


def update(worker_id: str, **changes: Any) -> Worker:
    with locked():
        worker = read(worker_id)._replace(**changes)
        write(worker)
    return worker


def remove(worker_id: str) -> None:
    import shutil

    with locked():
        files.remove(_path(worker_id))
    shutil.rmtree(run_folder(worker_id), ignore_errors=True)


def keep_aside(worker_id: str) -> None:
    """Copy a damaged record. The original holds the worker's place until it is replaced."""
    with suppress(FileNotFoundError), files.open_regular(_path(worker_id)) as file:
        data = file.read(16 << 20)
        name = f"{worker_id}.json.damaged-{zlib.crc32(data):08x}"
        files.write_atomic(paths.state("damaged", name), data)


def _recover(worker_id: str) -> Worker | None:
    with files.lock(paths.state("locks", "recovery"), 30):
        with suppress(Damaged):
            return peek(worker_id)  # someone else was quicker
        keep_aside(worker_id)
        launchers = launchers_of(worker_id)
        for launcher in launchers:
            send_signal(launcher, SYNC)
        deadline = time.monotonic() + 5
        while True:
            hopeless = not any(map(Processes().find, launchers))
            try:
                return peek(worker_id)
            except Damaged:
                if hopeless:
                    files.remove(_path(worker_id))
                    return None
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.01)


def _damage_warnings() -> Iterator[str]:
    for name in files.names_in(paths.state("damaged")):
        kept, (worker_id, ours, _) = paths.state("damaged", name), name.partition(".json.damaged-")
        if ours and time.time() - (files.modified_at(kept) or 0) < _WARN_FOR_S:
            fate = "the worker was recovered" if os.path.exists(_path(worker_id)) else "it is gone"
            yield f"{_path(worker_id)} was damaged and {fate}; the old content is in {kept}"
