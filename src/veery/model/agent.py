"""One entry of the fleet."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from veery.model.checkout import Checkout
from veery.model.evidence import Claim, Life, Task
from veery.model.process import ProcessId
from veery.model.states import Attention, Reason, State


class Place(NamedTuple):
    """Where in tmux. Names are labels only: commands target the ids."""

    socket: str
    session: str  # the name
    session_id: str = ""
    window: str = ""
    pane: str = ""


class Agent(NamedTuple):
    id: str
    name: str
    program: str  # `agent` in the JSON; empty for a plain program
    state: State
    since: float
    reason: Reason | None = None
    detail: str = ""
    certain: bool = True
    attention: Attention | None = None
    dialog_id: str | None = None
    last_activity_at: float | None = None
    pid: int | None = None
    process: ProcessId | None = None
    session_id: str = ""
    task: str = ""
    cwd: str = ""
    checkout: Checkout | None = None
    host: str | None = None
    tmux: Place | None = None
    subagents: tuple[Task, ...] = ()
    background: tuple[Task, ...] = ()
    worker: Mapping[str, Any] | None = None  # as in the JSON
    headless: bool = False
    version: str = ""
    transcript: str = ""
    presence: str = ""  # as in its `Observation`
    config_dir: str = ""
    life: Life = Life.UNCHECKED
    claims: tuple[Claim, ...] = ()
    rule: str = ""
    extras: Mapping[str, Any] = MappingProxyType({})  # JSON fields that the features add

    @property
    def needs_you(self) -> bool:
        return self.attention is not None

    @property
    def project(self) -> str:
        return self.checkout.project if self.checkout else ""

    @property
    def target(self) -> str:
        """What to call it on screen, in a form that commands accept."""
        return f"{self.host}:{self.name}" if self.host else self.name


class Group(NamedTuple):
    """The roll-up of a tmux session, a window or a project."""

    kind: str
    id: str
    name: str
    state: State
    updated_at: float | None
    blocked: int = 0
    failed: int = 0
    done: int = 0

    @property
    def needs_you(self) -> int:
        return self.blocked + self.failed + self.done


class Fleet(NamedTuple):
    agents: tuple[Agent, ...]  # those that need you first; the recently stopped too
    groups: tuple[Group, ...]
    warnings: tuple[str, ...]
    now: float
