"""What veery knows of a worker: how to start it, and which processes it had.

Whether they live is never stored.
"""

import signal
import time
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from veery.model.loose import Json
from veery.model.process import ProcessId
from veery.system.processes import Processes


class Conversation(NamedTuple):
    program: str
    session_id: str
    transcript: str
    config_dir: str
    agent_id: str  # of the process that held it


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
