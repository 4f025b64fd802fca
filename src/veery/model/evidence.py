"""What each source says about an agent, and the verdict that is drawn from it."""

from enum import StrEnum
from typing import NamedTuple

from veery.model.limit import Limit
from veery.model.process import Process
from veery.model.states import Reason, State


class Source(StrEnum):
    PRESENCE = "presence"  # the program's own, current word on its state
    DISPLAY = "display"  # the same, as its pane's title and screen show it: it has no date
    HOOKS = "hooks"
    TRANSCRIPT = "transcript"
    SCREEN = "screen"
    REPORT = "report"  # `veery report`, or a state file
    PROCESS = "process"


class Life(StrEnum):
    ALIVE = "alive"
    SUSPENDED = "suspended"
    DEAD = "dead"
    UNCHECKED = "unchecked"  # there is no process to look at


class Claim(NamedTuple):
    """One source's view. A reason or detail that the source cannot see is left empty."""

    source: Source
    state: State
    at: float  # when the source last confirmed this
    reason: Reason | None = None
    detail: str = ""
    note: str = ""  # what was seen, for `veery why`
    since: float | None = None  # when the state began, if before `at`
    call: str = ""  # the tool call that a dialog is about, or that would be if one were open
    certain: bool = True
    final: bool = False  # the source saw the turn closed, with no work of any kind left
    limit: Limit | None = None  # this and the next say why a turn has failed
    overloaded: bool = False


class Verdict(NamedTuple):
    state: State
    reason: Reason | None
    detail: str
    certain: bool
    since: float
    rule: str  # one sentence on what decided, for `veery why`
    call: str = ""


class Task(NamedTuple):
    """A subagent, an in-process teammate or a background shell."""

    id: str
    type: str
    description: str
    started_at: float | None = None


class Observation(NamedTuple):
    """One agent as its program's reader found it, before any verdict."""

    id: str
    process: Process | None
    life: Life
    claims: tuple[Claim, ...]
    cwd: str = ""
    name: str = ""
    session_id: str = ""
    task: str = ""  # the conversation's title, or else its first prompt
    last_prompt: str = ""
    transcript: str = ""
    presence: str = ""  # its presence file, if it can be read again without the other agents
    standalone: bool = False  # a scan of this agent alone finds the same as one of all
    config_dir: str = ""
    version: str = ""
    headless: bool = False
    pid: int | None = None  # if not that of `process`: a wrapper's, or that of one that is gone
    tmux_session: str = ""  # for an agent that has no process to be placed by
    tmux_pane: str = ""
    active_at: float | None = None  # activity that changed no claim, such as a subagent's
    subagents: tuple[Task, ...] = ()
    background: tuple[Task, ...] = ()
    job: str = ""  # the program's id of the background job that holds the conversation
    moved_from: str = ""  # the id of the agent that has moved it there


class PendingCall(NamedTuple):
    """A tool call that has no result yet, whole and as the agent wrote it: not yet safe to show."""

    text: str = ""  # its command, question or plan
    options: tuple[str, ...] = ()  # the answers that a question offers
    edit: str = ""  # what it would write, as the lines of a diff
    arguments: str = ""  # all its others, as `name: value`
