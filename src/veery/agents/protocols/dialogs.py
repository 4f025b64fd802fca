"""How veery reads and answers an agent program's dialogs."""

from typing import NamedTuple, Protocol, cast

from veery.agents import PROGRAMS, load_role
from veery.agents.protocols.driver import Action, ScreenView
from veery.model.agent import Agent
from veery.model.answers import Answer, Question
from veery.model.loose import Json
from veery.model.process import Process
from veery.model.states import Reason
from veery.model.text import letters
from veery.store.held_dialogs import HeldDialog


class Page(NamedTuple):
    """What the screen shows of a dialog: a menu, or one question of a form."""

    options: tuple[str, ...] = ()
    first: int = 1  # the number of the first of them, in a list that has scrolled
    at: int | None = None  # the number of the marked one
    above: tuple[str, ...] = ()  # the dialog's rows above the options; all, if it has none
    below: tuple[str, ...] = ()  # the rest
    sideways: bool = False
    scrolls: bool = False  # it may have more options than these

    @property
    def heading(self) -> str:
        """The letters above the options, which tell one page of a form from the next."""
        return letters("".join(self.above))

    @property
    def numbered(self) -> dict[int, str]:
        return dict(enumerate(self.options, self.first))


class Hold(Protocol):
    """A hook's view of the dialog that it was run for."""

    def dialog(self) -> HeldDialog | None:
        """The dialog, or None once it has closed."""

    def decision(self, answer: Answer) -> Json:
        """What the hook prints to give this answer."""


class Channel(Protocol):
    """Answers dialogs without keys, through a hook that waits beside them."""

    def hold(self, payload: Json, agent: Process, config_dir: str) -> Hold | None:
        """None where a hook that waits would hold up the dialog or the agent."""

    def yes(self, reason: Reason | None) -> str:
        """The words of the option that has the effect of allowing through the hook."""

    def taken(self, dialog: HeldDialog, answer: Answer) -> bool | None:
        """Whether the call went on as this answer says. None while its log does not tell."""


class Dialogs(Protocol):
    channel: Channel | None = None
    toggle: Action = Action.TOGGLE  # ticks a check box
    amend: Action | None = None  # opens a field for words in the marked option

    def page(self, screen: str, view: ScreenView) -> Page: ...

    def questions(self, agent: Agent) -> tuple[Question, ...]:
        """Those of the open form. Empty if the agent's log does not have them."""

    def in_front(self, agent: Agent, page: Page) -> Agent:
        """The agent, with the detail and id of the dialog that shows, if several are open."""
        return agent

    def reason_option(self, page: Page) -> int | None:
        """The no of a permission, if `amend` gives it a field for the reason."""
        return None

    def allowing(self, page: Page, reason: Reason | None) -> int | None:
        """The yes that grants the least, if this is a permission, a plan or a trust question."""

    def remembers_dismissal(self, page: Page) -> bool:
        """Whether the program takes dismissing this dialog for an answer, and stores that."""

    def field(self, page: Page, placeholder: str = "") -> int | None:
        """The option for words, if it shows and is empty. 0 where the page has only the field."""

    def field_opens(self, page: Page) -> bool:
        """Whether the option for words must be chosen before it takes any."""
        return False

    def is_review(self, page: Page) -> bool:
        """Whether this is the page that submits a form."""

    def leaving(self, page: Page) -> Action:
        """The next key on the way out of a page of check boxes. Only DOWN is not the last."""


def dialogs_for(program: str) -> Dialogs | None:
    return cast(Dialogs, load_role(program, "dialogs")) if program in PROGRAMS else None
