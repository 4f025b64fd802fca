"""One record for each worker, in `workers/ID.json`.

A worker's launcher holds a copy in memory, from which a damaged record is written again.
"""

import os
import signal
import time
import zlib
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from types import MappingProxyType
from typing import Any, NamedTuple

from veery.model.errors import Damaged, NoSuchTarget, UsageError, VeeryError, Warn, ignore
from veery.model.process import ProcessId
from veery.model.worker import Conversation, PromptStatus
from veery.store.format import DAMAGED, Format
from veery.system import files, paths
from veery.system.polling import poll
from veery.system.processes import Processes, send_signal

MARKER = "VEERY_WORKER_ID"  # in the environment of a worker, and so of all that it starts
LAUNCH = "_launch"
SYNC = signal.SIGURG  # tells a launcher to reread its record; any other process ignores it
_WARN_FOR_S = 600  # the watcher may be the first to meet the damage, and nobody reads it
_MAX_NAME = 64


class Dependency(NamedTuple):
    id: str
    name: str


class Pending(NamedTuple):
    """What a worker that has not started waits for, and what is to be made for it then."""

    order: float  # the lowest starts first
    task: str = ""
    after: tuple[Dependency, ...] = ()
    worktree: bool = False
    folder: str = ""  # in which it was spawned
    branch: str = ""
    base: str = ""  # empty to go on from a branch that exists
    setup: bool = True
    problem: str = ""  # why it could not start


class Worker(NamedTuple):
    """A worker's command and its processes. Whether those live is never stored."""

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
    started_by: str = ""  # that agent's id
    started_by_name: str = ""
    window: str = ""  # its name, if not the worker's
    land: bool = False
    budget_usd: float | None = None
    stopped_at_budget: bool = False
    prompt: PromptStatus | None = None
    conversations: tuple[Conversation, ...] = ()  # oldest first
    prompted_in: str = ""  # the conversation that took its last prompt, where that was a guess
    agent_cwd: str = ""  # where its agent began the last of them
    agent_worktree: str = ""  # the last one that its agent has moved into by itself
    base: str = ""  # of either worktree: a full ref, or a commit
    # The present run. `fresh_run` resets these.
    started_at: float = 0.0
    pending: Pending | None = None  # until its command runs
    config_dir: str = ""  # of its agent program, which a reader's own environment may not name
    cut_off_session: str = ""  # resumed, with a turn that the end of the last run cut off
    job: str = ""  # the background job that its conversation has moved to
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
    told_to_end_at: float = 0.0  # by veery, also for a respawn

    def fresh_run(self, starter: ProcessId) -> "Worker":
        lasting: Any = self[: self._fields.index("started_at")]
        return Worker(*lasting)._replace(started_at=time.time(), starter=starter)

    def is_alive(self, processes: Processes) -> bool:
        """A worker that is still being started counts as alive."""
        wanted = self.process or self.starter
        return not self.ended_at and wanted is not None and processes.find(wanted) is not None

    def is_queued(self, processes: Processes) -> bool:
        """It is so again if the process that was starting it has died."""
        return self.pending is not None and not self.killed and not self.is_alive(processes)

    @property
    def cut_short(self) -> bool:
        """Whether an ended worker was stopped from outside, and did not finish by itself."""
        by_signal = (128 + signal.SIGHUP, 128 + signal.SIGKILL, 128 + signal.SIGTERM)
        return self.exit_code is None or self.hung_up or self.exit_code in by_signal

    def is_lost(self, processes: Processes) -> bool:
        """The worker neither lives, nor finished, nor was killed by veery."""
        return not (self.is_alive(processes) or self.killed or self.pending) and self.cut_short

    def holding(self, conversation: Conversation) -> "Worker":
        earlier = [c for c in self.conversations if c.session_id != conversation.session_id]
        return self._replace(conversations=(*earlier[-19:], conversation))


FORMAT = Format("workers/{key}.json", Worker, lock="workers", durable=True, cached=True)


def run_folder(worker_id: str) -> str:
    """The folder of a worker's log and kept prompt."""
    return paths.state("output", worker_id)


def marker_prefix() -> str:
    """A worker's marker is this and its id, so a copied state folder claims no process or pane."""
    return f"{zlib.crc32(os.fsencode(os.path.realpath(paths.state()))):08x}."


def launch_arguments(worker_id: str) -> list[str]:
    return [LAUNCH, os.path.realpath(paths.state()), worker_id]


def launchers_of(worker_id: str) -> list[ProcessId]:
    """A worker's launchers from the process table, for when the record does not say."""
    processes, wanted = Processes(), launch_arguments(worker_id)
    return [p.id for p in processes.all() if processes.argv(p.pid)[-3:] == wanted]


def locked(timeout_s: float = 60) -> AbstractContextManager[None]:
    """The lock to hold from reading a record to writing it."""
    return FORMAT.locked(timeout_s=timeout_s)


def read_as_is(worker_id: str, path: str = "") -> Worker | None:
    """The record as it is on disk. Raises Damaged, TooNew or VeeryError."""
    worker = FORMAT.read(worker_id, path)
    if worker and (worker.id != worker_id or not worker.command):
        raise Damaged(f"{FORMAT.path(worker_id)} is damaged: it is not this worker's record")
    return worker


def find(worker_id: str, path: str = "") -> Worker | None:
    try:
        return read_as_is(worker_id, path)
    except Damaged:
        return _recover(worker_id)


def read(worker_id: str) -> Worker:
    if (worker := find(worker_id)) is None:
        raise NoSuchTarget(f"the worker {worker_id} has been cleaned")
    return worker


def read_all(warn: Warn = ignore) -> list[Worker]:
    workers: list[Worker] = []
    try:
        for id, path in FORMAT.list().items():
            try:
                workers += filter(None, [find(id, path)])
            except VeeryError as error:
                warn(error.cause)
        _warn_of_damage(warn)
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
    return workers


def write(worker: Worker) -> None:
    FORMAT.save(worker, worker.id)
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
        files.remove(FORMAT.path(worker_id))
    shutil.rmtree(run_folder(worker_id), ignore_errors=True)


def _recover(worker_id: str) -> Worker | None:
    with files.lock(paths.state("locks", "recovery"), 30):
        with suppress(Damaged):
            return read_as_is(worker_id)  # someone else was quicker
        FORMAT.keep_damaged(worker_id)  # the original holds its place until it is replaced
        launchers = launchers_of(worker_id)
        for launcher in launchers:
            send_signal(launcher, SYNC)
        for _ in poll(5, 0.01):
            hopeless = not any(map(Processes().find, launchers))
            with suppress(Damaged):
                return read_as_is(worker_id)
            if hopeless:
                files.remove(FORMAT.path(worker_id))
                return None
        return read_as_is(worker_id)


def _warn_of_damage(warn: Warn) -> None:
    for name in files.names_in(paths.state("workers")):
        if DAMAGED in name:
            record = (kept := paths.state("workers", name)).rpartition(DAMAGED)[0]
            if time.time() - (files.modified_at(kept) or 0) < _WARN_FOR_S:
                fate = "the worker was recovered" if os.path.exists(record) else "it is gone"
                warn(f"{record} was damaged and {fate}; the old content is in {kept}")


def check_name(name: str) -> None:
    """A name must not read as a path, a pane id, an option, `project/name` or `HOST:NAME`."""
    plain = name.isprintable() and name == name.strip() and 0 < len(name) <= _MAX_NAME
    if not plain or name[0] in ".~%-" or "/" in name or ":" in name:
        raise UsageError(
            f"{name!r} cannot be a worker's name",
            f"Use up to {_MAX_NAME} characters, without / or :, and start with a letter or digit.",
        )


def claim_name(worker: Worker) -> None:
    """Write the record, unless its name is taken. Hold `locked()`."""
    for other in read_all():
        if (other.name, other.project) == (worker.name, worker.project) and other.id != worker.id:
            ways = "kill and clean it" if other.is_alive(Processes()) else "respawn or clean it"
            cause = f"a worker named {worker.name} already exists in this project"
            raise VeeryError(cause, f"Choose another name, or {ways}.", code="name_taken")
    write(worker)
