"""A worker is a program that veery started. These are the parts of one that others read."""

from enum import StrEnum
from typing import NamedTuple


class WorkerMode(StrEnum):
    TMUX = "tmux"
    BACKGROUND = "background"


class PromptStatus(StrEnum):
    """What has become of a worker's first prompt. The last four are the receipts of `send`."""

    KEPT = "kept"  # until the worker is ready for it
    SENDING = "sending"
    FAILED = "failed"
    DELIVERED = "delivered"
    QUEUED = "queued"
    UNCONFIRMED = "unconfirmed"
    SENT = "sent"


class WorkerInfo(NamedTuple):
    """The field `worker` of an agent."""

    command: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    exit_code: int | None = None
    signal: int | None = None
    mode: WorkerMode = WorkerMode.TMUX
    worktree: str | None = None
    prompt: PromptStatus | None = None
    killed: bool = False
    lost: bool = False  # it neither lives, nor finished, nor was killed by veery
    started_by_agent: bool = False
    started_by: str | None = None  # that agent's id, where it is known
    started_by_name: str | None = None
    after: tuple[str, ...] = ()  # the names of the workers that it waits for, until it starts
    land: bool = False  # it is to be landed when it is done
    budget_usd: float | None = None


class Conversation(NamedTuple):
    """A conversation that a worker's agent has held, and can resume.

    It is stored as a list, to which a launcher of veery 0.1 takes no further item.
    """

    program: str
    session_id: str
    transcript: str
    config_dir: str
    agent_id: str  # of the process that held it
