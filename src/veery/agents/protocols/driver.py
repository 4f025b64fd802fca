"""How veery starts an agent program and types into it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, StrEnum
from typing import NamedTuple, Protocol

from veery.agents import PROGRAMS, role
from veery.agents.protocols.roles import Roles
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.process import Process
from veery.model.turn import Message
from veery.model.worker import Conversation
from veery.system.processes import Processes


class Receipt(StrEnum):
    DELIVERED = "delivered"
    QUEUED = "queued"  # the agent will take it up when its turn allows
    UNCONFIRMED = "unconfirmed"
    SENT = "sent"  # to a plain program, which gives no evidence


class SentPrompt(NamedTuple):
    """A prompt that was submitted, without its text."""

    at: float
    digest: str  # from `prompts.digest`
    session_id: str  # of the conversation that it was typed into


class PromptReceipt(NamedTuple):
    receipt: Receipt
    at: float


class Action(Enum):
    """What a key does in an agent."""

    SUBMIT = "submit a prompt"
    COMPLETE = "take a suggested command"
    INTERRUPT = "cut a turn off"
    ERASE_RIGHT = "erase after the cursor"
    ERASE_LEFT = "erase before the cursor"
    BACKSPACE = "erase a line break"
    CHOOSE = "choose an option"  # this and all below are for a dialog
    DISMISS = "dismiss a dialog"
    TOGGLE = "tick a box"
    AMEND = "add words to an option"
    UP = "move up"
    DOWN = "move down"
    LEFT = "move left"
    RIGHT = "move right"


USUAL_KEYS = {
    Action.SUBMIT: "Enter",
    Action.COMPLETE: "Enter",
    Action.INTERRUPT: "Escape",
    Action.ERASE_RIGHT: "C-k",
    Action.ERASE_LEFT: "C-u",
    Action.BACKSPACE: "BSpace",
    Action.CHOOSE: "Enter",
    Action.DISMISS: "Escape",
    Action.TOGGLE: "Space",
    Action.AMEND: "Tab",
    Action.UP: "Up",
    Action.DOWN: "Down",
    Action.LEFT: "Left",
    Action.RIGHT: "Right",
}

Bound = Callable[[Action], Sequence[str]]  # an action's keys, by an agent's settings


class Binding(NamedTuple):
    """The key for an action, where an agent's settings have taken the usual one away."""

    keys: tuple[str, ...]  # several for a chord; none if there is no key that veery can press
    setting: str  # its name and its file


class Setup(NamedTuple):
    """What decides which settings a running agent has."""

    config_dir: str
    cwd: str
    project: str  # its repository's main folder, or empty
    variables: Callable[[str], str | None]
    argv: Sequence[str]
    executable: str = ""


class ScreenView(NamedTuple):
    """The input box or the menu on an agent's screen."""

    draft: str | None = None  # the text in the input box; None when there is no box
    options: tuple[str, ...] = ()  # those of an open menu, from the top
    selected: int | None = None  # an index into them
    sideways: bool = False  # they stand in a row
    queued: bool = False  # it shows prompts that wait for their turn
    blank: bool = False  # no conversation shows, where one that has been loaded would
    covered_by: str = ""  # what shows in place of the box and is no dialog, such as "a pager"


class Launch(NamedTuple):
    command: Sequence[str]
    env: Mapping[str, str]


class Starter(Protocol):
    """Starts and resumes a program. A program that the config describes has no more than this."""

    executable: str
    session_markers: Sequence[str] = ()  # variables that tell a child it is inside this agent

    def locate(self, env: Mapping[str, str]) -> str:
        """The word that starts it: `executable`, or its path where it is installed off PATH."""
        return self.executable

    def start_command(self, env: Mapping[str, str]) -> Sequence[str]:
        """A worker's command, for the version that this environment has."""
        return (self.locate(env),)

    def starts(self, command: Sequence[str]) -> bool:
        """Whether the command starts this program."""

    def is_interactive(self, command: Sequence[str]) -> bool:
        """Whether such a command brings up the input box, and so needs a terminal."""

    def is_shared(self, process: Process, processes: Processes) -> bool:
        """Whether the process is a daemon that serves other agents than the one that started it."""
        return False

    def config_dir(self, env: Mapping[str, str]) -> str:
        """The folder in which the program keeps its files when started with this environment."""

    def conversation(self, process: Process, config_dir: str) -> Conversation | None:
        """The conversation that the process holds, once there is something to resume.

        A launcher asks every second. None is fine where that is not cheap to tell.
        """
        return None

    def makes_worktree(self, command: Sequence[str]) -> bool:
        """Whether the command has the program make a worktree for itself."""
        return False

    def resumes_in_own_worktree(self, command: Sequence[str]) -> bool:
        """Whether the command makes a worktree, in which its conversation must be resumed."""
        return False

    def job(self, process: Process, config_dir: str) -> str:
        """The background job to which the process has moved its conversation, if it has."""
        return ""

    def resume(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        """The command changed to continue that conversation; None if it no longer exists."""


class Driver(Starter, Protocol):
    """Types into a program, and reads what became of it. Keys have tmux's names."""

    late_loading_flags: Sequence[str] = ()  # with these, the input box precedes the conversation
    listens_late: bool = False  # it draws its first box before it asks for brackets around pastes
    forgets_failed_prompt: bool = False  # so that a retry must repeat it
    submit_pause_s: float = 0.05  # seconds from a paste showing to an Enter that is no part of it

    def with_model(self, command: Sequence[str], model: str) -> Sequence[str]:
        """The command, changed to use that model."""

    def fork(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        """Like `resume`, for a copy that goes on in another folder. None if the program cannot."""
        return None

    def view(self, screen: str) -> ScreenView:
        """The input box or menu on `screen`, which is the pane's rows with their colour codes."""

    def may_hide_draft(self, screen: str) -> bool:
        """Whether what `view` takes for a hint could be a draft with the cursor at its start."""
        return False

    def bindings(self, setup: Setup) -> Mapping[Action, Binding]:
        """The actions that do not have their usual key in this agent."""

    def keys(self, action: Action, bound: Bound, screen: str) -> Sequence[str]:
        """The keys that do an action on this screen, which are not always those bound to it."""
        return bound(action)

    def before_paste(self, screen: str) -> Sequence[str]:
        """The keys without which the input box would drop a paste."""
        return ()

    def as_typed(self, text: str) -> str:
        """The text to paste, so that SUBMIT submits `text` and does nothing else."""

    def asks_to_confirm(self, screen: str) -> bool:
        """Whether the agent has taken a key for the first of two that cut a turn off."""
        return False

    def takes_up_killed_turn(self, agent: Agent) -> bool:
        """Whether the program would later go on with this agent's turn, unless that is cut off."""
        return False

    def receipt(self, agent: Agent, sent: SentPrompt) -> PromptReceipt | None:
        """The prompt's receipt, according to the agent's own evidence."""

    def job_viewer(self, agent: Agent) -> list[str] | None:
        """The command that shows the agent's background job on a terminal."""
        return None

    def stop_job(self, job: str, config_dir: str) -> bool:
        """Have a background job stopped. Returns whether it had a process."""
        return False

    def messages(self, transcript: str) -> Iterator[Message]:
        """A conversation, newest first and as it was written. Raises OSError."""

    def render_transcript(self, transcript: str, position: int) -> tuple[list[str], int]:
        """A conversation as lines to read, from `position` (first 0), and the next position."""


def starters(settings: Settings) -> Mapping[str, Starter]:
    return Roles[Starter]("driver", settings)


def driver_for(program: str) -> Driver | None:
    """A program's driver, or None if veery does not know its screen and files."""
    return role(program, "driver") if program in PROGRAMS else None
