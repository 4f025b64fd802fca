"""One entry of the fleet."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from veery.model.checkout import Checkout
from veery.model.evidence import Claim, Life, Task
from veery.model.git_state import GitState
from veery.model.limit import Limit
from veery.model.process import ProcessId
from veery.model.queue import QueueState
from veery.model.sharing import Activity, FileOverlap, Loop
from veery.model.states import Attention, Reason, State
from veery.model.turn import Undelivered
from veery.model.usage import NEARLY_SPENT, STOPPED_AT_BUDGET, DailyBudget, Quota, Usage
from veery.model.worker import PromptStatus, WorkerInfo
from veery.model.workflow import Workflow


class Place(NamedTuple):
    """An agent's place in tmux. Names are labels only: commands target the ids."""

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
    task: str = ""  # the conversation's title, or else its first prompt
    last_prompt: str = ""
    cwd: str = ""
    checkout: Checkout | None = None
    host: str | None = None
    tmux: Place | None = None
    subagents: tuple[Task, ...] = ()
    background: tuple[Task, ...] = ()
    worker: WorkerInfo | None = None
    headless: bool = False
    version: str = ""
    transcript: str = ""
    presence: str = ""  # this and the next are as in its `Observation`
    standalone: bool = False
    config_dir: str = ""
    cut_off: bool = False  # its turn was left unfinished by its last run, or at its budget
    job: str = ""  # as in its `Observation`
    viewer: ProcessId | None = None  # through which a pane shows that job
    window_name: str = ""
    undelivered: tuple[Undelivered, ...] = ()
    limit: Limit | None = None
    overloaded: bool = False  # its turn has failed on a server that may soon answer again
    lost: bool = False  # it was started by hand, and has gone with its tmux server or a reboot
    life: Life = Life.UNCHECKED
    claims: tuple[Claim, ...] = ()
    rule: str = ""
    workflow: Workflow | None = None  # this and the next six are added by `overview`
    activity: Activity | None = None
    loop: Loop | None = None
    overlaps: tuple[FileOverlap, ...] = ()
    git: GitState | None = None
    queue: QueueState | None = None
    usage: Usage | None = None
    unknown_fields: Mapping[str, Any] = MappingProxyType({})  # from a host with a later veery

    @property
    def needs_you(self) -> bool:
        return self.attention is not None

    @property
    def has_ended(self) -> bool:
        return self.life is Life.DEAD or self.state is State.STOPPED

    @property
    def is_busy(self) -> bool:
        """The agent is in the middle of a turn."""
        return self.state in (State.RUNNING, State.WAITING)

    @property
    def is_queued(self) -> bool:
        """A worker that waits for its start."""
        return self.reason is Reason.QUEUED and self.worker is not None

    @property
    def is_lost(self) -> bool:
        """`veery resume --all` would bring it back."""
        return self.worker.lost if self.worker else self.lost

    @property
    def owes_first_prompt(self) -> bool:
        return bool(self.worker and self.worker.prompt in (PromptStatus.KEPT, PromptStatus.SENDING))

    @property
    def is_listed(self) -> bool:
        """The agent shows without `--all`. A worker does until it is cleaned."""
        return self.state is not State.STOPPED or self.worker is not None

    @property
    def budget_usd(self) -> float | None:
        return self.worker.budget_usd if self.worker else None

    def _has_spent(self, share: float) -> bool:
        budget, cost = self.budget_usd, self.usage.cost_usd if self.usage else None
        return bool(budget and cost and cost >= share * budget)

    @property
    def is_context_nearly_full(self) -> bool:
        return self.usage is not None and self.usage.context_nearly_full

    @property
    def is_near_budget(self) -> bool:
        return self._has_spent(NEARLY_SPENT)

    @property
    def is_over_budget(self) -> bool:
        return self._has_spent(1)

    @property
    def is_stopped_at_budget(self) -> bool:
        return self.cut_off and self.detail == STOPPED_AT_BUDGET

    @property
    def tags(self) -> tuple[str, ...]:
        return self.worker.tags if self.worker else ()

    @property
    def branch(self) -> str:
        return (self.checkout and self.checkout.branch) or ""

    @property
    def worktree(self) -> str:
        return self.checkout.worktree if self.checkout else ""

    @property
    def project(self) -> str:
        return self.checkout.project if self.checkout else ""

    @property
    def project_path(self) -> str:
        return self.checkout.project_path if self.checkout else ""

    @property
    def target(self) -> str:
        """The name to show, in a form that commands accept."""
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
    quotas: tuple[Quota, ...] = ()  # this and the next are added by `overview`
    budget: DailyBudget | None = None

    def with_warnings(self, *warnings: str) -> "Fleet":
        return self._replace(warnings=tuple(dict.fromkeys([*self.warnings, *warnings])))
