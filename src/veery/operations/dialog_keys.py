"""Presses keys in a dialog: each only for what the screen shows, and then waits for its effect."""

import time
from collections.abc import Callable
from contextlib import suppress

from veery.agents.protocols.dialogs import Dialogs, Page
from veery.agents.protocols.driver import Action
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, VeeryError
from veery.model.states import Reason, State
from veery.operations.targets import refresh_agent
from veery.store.agent_locks import typing_into
from veery.system.polling import poll
from veery.workers.keyboard import Keyboard

SUBMIT = "Submit answers"
TIMEOUT_S = 20.0
_DRAWN_WITHIN_S = 10.0
_DEAF_S = 0.3  # Claude Code ignores Enter for 0.1 to 0.2 s after it has drawn a dialog
_KEY_TIMEOUT_S = 0.7
_NEXT_PAGE_S = 1.0
_REDRAW_S = 0.25  # for which a page without options may be half of one with them


def shown_page(agent: Agent, dialogs: Dialogs) -> Page:
    """The dialog in the agent's pane. A form's last page has one option, even where none shows."""
    page = dialogs.page(*Keyboard(agent).screen_and_view())
    return page._replace(options=page.options or (SUBMIT,)) if dialogs.is_review(page) else page


def in_front(agent: Agent, dialogs: Dialogs) -> Agent:
    """The agent with the dialog that keys would answer. Its entry can name one that is behind."""
    with suppress(VeeryError):
        return dialogs.in_front(agent, shown_page(agent, dialogs))
    return agent


class DialogKeys:
    """The keys of the dialog that the agent's entry shows as open."""

    def __init__(self, agent: Agent, dialogs: Dialogs) -> None:
        self._agent, self._dialogs, self._keyboard = agent, dialogs, Keyboard(agent)
        self._answered = Page()  # as it was just before its last key
        self._steady: Page | None = None  # the last page with options that stood still
        self._lag_s = 0.0  # by which the screen may be behind the keys
        self.pages = 0  # of a form, that have been answered

    def finish(self, action: Action) -> None:
        """Press the key that answers the page."""
        self.require_open()
        self._answered = self.page()
        self._keyboard.act(action)

    def opens_field(self, action: Action) -> bool:
        """Press a key that not every dialog knows. The field would ignore a rebound CHOOSE."""
        if Action.CHOOSE in self._keyboard.bindings:
            return False
        before = self.page()
        self._keyboard.act(action)
        return any(self.page() != before for _ in poll(2 * _NEXT_PAGE_S))

    def paste(self, words: str, placeholder: str = "") -> None:
        """Returns once the field is no longer empty: other parts of the page can change sooner."""
        before = self.page()
        self._keyboard.paste(words + " " * words.endswith("\\"))  # or Enter would break the line
        self._until(lambda now: now != before)
        if not self._dialogs.field_opens(before):  # where the option stays as it is
            self._until(lambda now: self._dialogs.field(now, placeholder) is None)
        time.sleep(_DEAF_S)  # sooner, Enter can be taken for a part of the paste

    def choose(self, page: Page, number: int | None) -> None:
        with typing_into(self._agent.id):
            self.select(page, number if page.options else None)
            self.require_open()
            now = self._answered = self.page()
            if number and page.options and (now.at, now.options) != (number, page.options):
                raise self._changed()
            self._keyboard.act(Action.DISMISS if number is None else Action.CHOOSE)

    def select(self, page: Page, number: int | None) -> None:
        """A new page ignores keys, and does not show when that ends. The answer can be pressed only
        once, but an arrow until it moves the mark. The pause counts from then, since a busy machine
        draws a dialog long after the evidence has announced it."""
        if len(page.options) > 1:
            at = page.at or page.first
            self.step(page, at, forwards=at == page.first or (number or 0) > at)
            self.move(page, number or at)  # another option can have other words shown above it
        time.sleep(_DEAF_S)
        if number and len(page.options) > 1:
            self.move(page, number)

    def move(self, page: Page, number: int | None) -> None:
        for _ in poll(TIMEOUT_S, first_s=0.005, max_s=0.005):
            if (at := self._marked(page)) == number:
                return
            self.step(page, at, forwards=(number or 0) > at)
        raise self._deaf()

    def step(self, page: Page, at: int, *, forwards: bool) -> bool:
        """Move the mark away from `at`. Returns whether it went to a later option.

        An arrow that is pressed again may only have been late, and the second then moves the mark
        too. So from then on, the mark counts only once it has stood still for longer than that.
        """
        back, forth = (Action.LEFT, Action.RIGHT) if page.sideways else (Action.UP, Action.DOWN)
        for repeats, waited in enumerate(poll(TIMEOUT_S, first_s=0.005, max_s=0.005)):
            self._keyboard.act(forth if forwards else back)
            for _ in poll(_KEY_TIMEOUT_S + self._lag_s):
                if (now := self._marked(page)) != at:
                    self._lag_s = max(self._lag_s, waited + _KEY_TIMEOUT_S if repeats else 0)
                    return self._resting(page, now) > at
        raise self._deaf()

    def _resting(self, page: Page, at: int) -> int:
        before = None
        while self._lag_s and at != before:
            time.sleep(self._lag_s)
            before, at = at, self._marked(page)
        return at

    def _marked(self, page: Page) -> int:
        for _ in poll(_KEY_TIMEOUT_S):  # it may be half drawn
            now = self.page()
            same = self._agent.reason is not Reason.QUESTION or now.heading == page.heading
            if now.at and same and (page.scrolls or len(now.options) == len(page.options)):
                return now.at
        raise self._changed()

    def act(self, action: Action) -> None:
        """Press a key that changes the page, and does not leave it."""
        before = self.page()
        self._keyboard.act(action)
        self._until(lambda now: now != before)

    def _until(self, condition: Callable[[Page], bool]) -> None:
        if not any(condition(self.page()) for _ in poll(TIMEOUT_S)):
            raise self._deaf()

    def page(self) -> Page:
        """The page once it stands still: a look can fall between its erasing and its drawing."""
        page, since = self._steady, 0.0
        for waited in poll(_KEY_TIMEOUT_S, first_s=0.01, max_s=0.05):
            if (now := self._dialogs.page(*self._keyboard.screen_and_view())) != page:
                page, since = now, waited
            elif now.options or waited - since >= _REDRAW_S:
                self._steady = now if now.options else None
                break
        return now

    def drawn(self) -> Page:
        """The screen can be behind the evidence, and a dialog held back while someone types."""
        for waited in poll(_DRAWN_WITHIN_S):
            if (view := self._keyboard.view()).covered_by:
                cause = (
                    f"the pane of {self._agent.name} shows {view.covered_by}; nothing was answered"
                )
                fix = f"Look at it with `veery attach {self._agent.name}`."
                raise Refused(cause, fix, code="not_listening")
            if view.options or (view.draft is None and waited > _NEXT_PAGE_S):
                return self.page()
        cause = (
            f"{self._agent.name} holds its dialog back behind its input box; nothing was answered"
        )
        raise Refused(cause, "Submit or clear the draft there.", code="draft_present")

    def await_page(self, asked: Page) -> Page:
        """The page after a question, once it is whole. It means nothing if the form has closed."""
        headings, last = (asked.heading, self._answered.heading), None
        for _ in poll(TIMEOUT_S, first_s=0.1):
            if not self.asks() and not self._dialogs.is_review(self.page()):
                return Page()
            page = self.page()
            drawn = page == last and self._keyboard.view().draft is None
            if drawn and page.heading not in headings:
                return page
            if drawn and page.at == 1 and not self.is_open():
                return Page()  # the same question, in a new form
            last = page
        raise self._still_open()

    def await_closed(self) -> None:
        """Wait for the dialog to close, so that a `wait` that follows does not meet it."""
        page = self._answered
        for waited in poll(TIMEOUT_S, first_s=0.05):
            if refresh_agent(self._agent, ask_tmux=False).state is not State.WAITING:
                return
            with suppress(VeeryError):
                now, has_box = self.page(), self._keyboard.view().draft is not None
                same = (now.above, now.options) == (page.above, page.options) and self.is_open()
                if waited > _NEXT_PAGE_S and not (same or has_box or self._dialogs.is_review(now)):
                    return  # the next dialog
        raise self._still_open()

    def asks(self) -> bool:
        return refresh_agent(self._agent, ask_tmux=False).reason is Reason.QUESTION

    def is_open(self) -> bool:
        now = refresh_agent(self._agent, ask_tmux=False)
        return in_front(now, self._dialogs).dialog_id == self._agent.dialog_id

    def require_arrow(self) -> None:
        """The way out of check boxes leads through a field, where a letter would be text."""
        down = self._keyboard.bindings.get(Action.DOWN)
        if down and any(len(key) == 1 for key in down.keys):
            raise Refused(
                f"{self._agent.name} has a letter for down, by {down.setting}; {self._outcome()}",
                "Bind another key to it there, or answer in the pane.",
                code="not_listening",
            )

    def require_mark(self, number: int | None) -> None:
        """A key that came late, or the user's own, may have moved it. An open field hides it."""
        if number and self.page().at not in (None, number):
            raise self._changed()

    def require_open(self) -> None:
        """A form's id can change from page to page."""
        goes_on = self.pages and (self.asks() or self._dialogs.is_review(self.page()))
        if not (goes_on or self.is_open()):
            raise self._changed()

    def _outcome(self) -> str:
        return "the form is only partly answered" if self.pages else "nothing was answered"

    def _changed(self) -> Refused:
        cause = f"the dialog of {self._agent.name} changed meanwhile; {self._outcome()}"
        return Refused(cause, code="dialog_changed")

    def _deaf(self) -> TimedOut:
        return TimedOut(
            f"the dialog of {self._agent.name} does not react to keys; {self._outcome()}"
        )

    def _still_open(self) -> TimedOut:
        return TimedOut(
            f"the answer was pressed, but the dialog of {self._agent.name} is still open"
        )

    def unreadable(self, what: str = "the options") -> VeeryError:
        cause = (
            f"veery cannot make out {what} in the dialog of {self._agent.name}; {self._outcome()}"
        )
        return VeeryError(cause, f"Answer it in the pane: `veery attach {self._agent.name}`.")
