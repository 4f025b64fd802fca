"""Answers a dialog in the agent's pane. Each key is pressed only for what the screen shows."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from veery.agents.protocols.dialogs import Dialogs, Page
from veery.agents.protocols.driver import Action
from veery.model.agent import Agent
from veery.model.answers import ALLOW, DENY, Answer, Pick, Question, check_form, numbered
from veery.model.errors import Refused, TimedOut, UsageError, VeeryError
from veery.model.states import Reason, State
from veery.model.text import letters
from veery.operations.targets import refresh_agent
from veery.store.keyboard_locks import typing_into
from veery.system.polling import poll
from veery.workers.keyboard import Keyboard

SUBMIT = "Submit answers"
_TIMEOUT_S = 20.0
_DRAWN_WITHIN_S = 10.0
_DEAF_S = 0.3  # Claude Code ignores Enter for 0.1 to 0.2 s after it has drawn a dialog
_KEY_TIMEOUT_S = 0.7
_NEXT_PAGE_S = 1.0
_BOX = re.compile(r"\[(.)\] +")


def shown_page(agent: Agent, dialogs: Dialogs) -> Page:
    """The dialog in the agent's pane. A form's last page has one option, even where none shows."""
    keyboard = Keyboard(agent)
    page = dialogs.page(keyboard.screen(), keyboard.view())
    return page._replace(options=page.options or (SUBMIT,)) if dialogs.is_review(page) else page


def in_front(agent: Agent, dialogs: Dialogs) -> Agent:
    """The agent with the dialog that keys would answer. Its entry can name one that is behind."""
    with suppress(VeeryError):
        return dialogs.in_front(agent, shown_page(agent, dialogs))
    return agent


def same_dialog(now: Agent, before: Agent) -> bool:
    """A menu is about no call, so its id is made from a time that can differ between scans."""
    menus = now.reason is before.reason is Reason.DIALOG
    return now.dialog_id == before.dialog_id or (menus and now.detail == before.detail)


class DialogKeys:
    """The keys for one dialog, which the agent's entry shows as open."""

    def __init__(self, agent: Agent, dialogs: Dialogs) -> None:
        self._agent, self._dialogs, self._keyboard = agent, dialogs, Keyboard(agent)
        self._pages = 0  # that have been answered
        self.gave_reason = False

    def answer(self, answer: Answer) -> str:
        """Give the answer, and return its words. Not every dialog has a field for a reason."""
        page = self._drawn()
        if (front := self._dialogs.in_front(self._agent, page)).dialog_id != self._agent.dialog_id:
            raise Refused(
                f"the pane of {self._name} shows another dialog first; nothing was answered",
                f"It asks: {front.detail}. Answer that with --dialog {front.dialog_id}.",
                code="dialog_changed",
            )
        in_form = self._agent.reason is Reason.QUESTION and not self._dialogs.is_review(page)
        if answer.picks and in_form:
            return self._fill_in(page, answer.picks)
        number = self._option(page, answer)
        self.gave_reason = bool(answer.reason) and self._deny_with(page, answer.reason)
        if not self.gave_reason:
            self._choose(page, number)
        self._await_closed(page)
        return DENY if number is None else page.numbered.get(number, SUBMIT)

    def _option(self, page: Page, answer: Answer) -> int | None:
        """The option of a menu that the answer means, or None to dismiss it."""
        if answer.verb == DENY and not self._dialogs.remembers_dismissal(page):
            return None
        if answer.picks == (Pick((1,)),) and self._dialogs.is_review(page):
            return 1
        if not page.options:
            raise self._unreadable()
        if answer.verb == ALLOW and (yes := self._dialogs.allowing(page, self._agent.reason)):
            return yes
        listed = "\n".join([*page.above[-8:], numbered(page.options, page.first)])
        if answer.verb:
            why = ", as its dismissal would be stored as a setting" * (answer.verb == DENY)
            cause = f"this dialog cannot be answered with {answer.verb}{why}"
            raise UsageError(cause, f"Give a number:\n{listed}")
        (numbers, words), *others = answer.picks
        if words or others or len(numbers) > 1:
            denial = self._agent.reason in (Reason.PERMISSION, Reason.PLAN)
            fix = "Give a number" + ", allow, or deny with --text" * denial
            raise UsageError(
                "this dialog is no question, and takes one answer", f"{fix}:\n{listed}"
            )
        if numbers[0] not in page.numbered:
            raise UsageError(f"the dialog has no option {numbers[0]}", f"It has:\n{listed}")
        return numbers[0]

    def _fill_in(self, page: Page, picks: Sequence[Pick]) -> str:
        """Answer the question that shows, or all from there on, and then submit the form."""
        questions = self._dialogs.questions(self._agent)
        left = questions_left(questions, page)
        if left and len(picks) > 1:
            check_form(picks, left)
        if _boxes(page) or any(question.multiple for question in left[: len(picks)]):
            self._require_arrow()
        whole, chosen = len(picks) > 1 or len(questions) == 1, []
        for index, pick in enumerate(picks):
            if index and (self._dialogs.is_review(page) or not self._asks()):
                cause = f"the form of {self._name} ended after {index} of the {len(picks)} answers"
                raise Refused(cause, "Look at it with `veery peek`.", code="dialog_changed")
            with typing_into(self._agent.id):
                chosen.append(self._answer_page(page, pick, left[index] if left else None))
                last = self._page()
                self._require_open()
                self._keyboard.act(self._dialogs.leaving(last) if _boxes(page) else Action.CHOOSE)
            self._pages += 1
            page = self._await_page(page, last)
        if whole and self._dialogs.is_review(page):
            self._choose(page, 1)
            self._await_closed(page)
        elif whole and page.above and self._is_open():
            cause = f"the answers were given, but the form of {self._name} asks for more"
            raise Refused(cause, "Look at it with `veery peek --screen`.", code="needs_input")
        return "; ".join(chosen)

    def _answer_page(self, page: Page, pick: Pick, question: Question | None) -> str:
        """Do all but press the last key of a question, and return the words of its answer."""
        placeholder, boxes = question.placeholder if question else "", _boxes(page)
        field = self._dialogs.field(page, placeholder)
        if (not page.options and field is None) or (page.first > 1 and not question):
            raise self._unreadable()
        known = dict(enumerate(question.options if question else (), 1))
        shown = {number: _BOX.sub("", text, 1) for number, text in page.numbered.items()}
        labels = [label for _, label in sorted((shown | known).items())]
        pick.check(labels, multiple=bool(boxes or (question and question.multiple)))
        if not boxes and pick.parts > 1:
            raise self._unreadable("the check boxes")
        if field in pick.numbers:
            raise UsageError(f"option {field} takes words", "Pass them with --text.")
        if pick.words and field is None and not page.scrolls:
            raise self._unreadable("an empty field for words")
        self._select(page, pick.numbers[0] if pick.numbers else field)
        for number in sorted({*pick.numbers, *boxes}) if boxes else ():
            if boxes.get(number, False) != (number in pick.numbers):
                self._move(page, number)
                self._act(self._dialogs.toggle)
        if pick.words:
            self._type(page, pick.words, placeholder)
        for _ in poll(_TIMEOUT_S, max_s=0.02) if boxes else ():
            if self._dialogs.leaving(self._page()) is not Action.DOWN:
                break
            self._act(Action.DOWN)
        return pick.spelled(labels)

    def _type(self, page: Page, words: str, placeholder: str) -> None:
        while (field := self._dialogs.field(now := self._page(), placeholder)) is None:
            if not now.scrolls or now.at is None or not self._step(page, now.at, forwards=True):
                raise self._unreadable("an empty field for words")
        if field:
            self._move(page, field)
        self._require_open()
        if self._dialogs.field_opens(page):
            self._act(Action.CHOOSE)
        self._paste(words)
        if self._dialogs.field_opens(page) and _boxes(page):
            self._act(Action.CHOOSE)

    def _deny_with(self, page: Page, reason: str) -> bool:
        amend, number = self._dialogs.amend, self._dialogs.reason_option(page)
        if not (amend and number and self._agent.reason is Reason.PERMISSION):
            return False
        with typing_into(self._agent.id):
            self._select(page, number)
            self._require_open()
            before = self._page()
            self._keyboard.act(amend)
            if not any(self._page() != before for _ in poll(2 * _NEXT_PAGE_S)):
                return False
            self._paste(reason)
            self._require_open()
            self._keyboard.act(Action.CHOOSE)
        return True

    def _paste(self, words: str) -> None:
        before = self._page()
        self._keyboard.paste(words + " " * words.endswith("\\"))  # or Enter would break the line
        self._until(lambda now: now != before)
        time.sleep(_DEAF_S)  # sooner, Enter can be taken for a part of the paste

    def _choose(self, page: Page, number: int | None) -> None:
        with typing_into(self._agent.id):
            self._select(page, number if page.options else None)
            self._require_open()
            now = self._page()
            if number and page.options and (now.at, now.options) != (number, page.options):
                raise self._changed()
            self._keyboard.act(Action.DISMISS if number is None else Action.CHOOSE)

    def _select(self, page: Page, number: int | None) -> None:
        """A new page ignores keys, and does not show when that ends. The answer can be pressed only
        once, but an arrow until it moves the mark. The pause counts from then, since a busy machine
        draws a dialog long after the evidence has announced it."""
        if len(page.options) > 1:
            at = page.at or page.first
            self._step(page, at, forwards=at == page.first or (number or 0) > at)
            self._move(page, number or self._marked(page))
        time.sleep(_DEAF_S)  # also for an arrow that was taken to be lost, and is only late
        if number and len(page.options) > 1:
            self._move(page, number)

    def _move(self, page: Page, number: int | None) -> None:
        for _ in poll(_TIMEOUT_S, first_s=0.005, max_s=0.005):
            if (at := self._marked(page)) == number:
                return
            self._step(page, at, forwards=(number or 0) > at)
        raise self._deaf()

    def _step(self, page: Page, at: int, *, forwards: bool) -> bool:
        """Move the mark away from `at`. Returns whether it went to a later option."""
        back, forth = (Action.LEFT, Action.RIGHT) if page.sideways else (Action.UP, Action.DOWN)
        for _ in poll(_TIMEOUT_S, first_s=0.005, max_s=0.005):
            self._keyboard.act(forth if forwards else back)
            for _ in poll(_KEY_TIMEOUT_S):
                if (now := self._marked(page)) != at:
                    return now > at
        raise self._deaf()

    def _marked(self, page: Page) -> int:
        for _ in poll(_KEY_TIMEOUT_S):  # it may be half drawn
            now = self._page()
            same = self._agent.reason is not Reason.QUESTION or now.heading == page.heading
            if now.at and same and (page.scrolls or len(now.options) == len(page.options)):
                return now.at
        raise self._changed()

    def _act(self, action: Action) -> None:
        """Press a key that changes the page, and does not leave it."""
        before = self._page()
        self._keyboard.act(action)
        self._until(lambda now: now != before)

    def _until(self, condition: Callable[[Page], bool]) -> None:
        if not any(condition(self._page()) for _ in poll(_TIMEOUT_S)):
            raise self._deaf()

    def _page(self) -> Page:
        return self._dialogs.page(self._keyboard.screen(), self._keyboard.view())

    def _drawn(self) -> Page:
        """The screen can be behind the evidence, and a dialog held back while someone types."""
        for waited in poll(_DRAWN_WITHIN_S):
            if (view := self._keyboard.view()).covered_by:
                cause = f"the pane of {self._name} shows {view.covered_by}; nothing was answered"
                fix = f"Look at it with `veery attach {self._name}`."
                raise Refused(cause, fix, code="not_listening")
            if view.options or (view.draft is None and waited > _NEXT_PAGE_S):
                return self._page()
        cause = f"{self._name} holds its dialog back behind its input box; nothing was answered"
        raise Refused(cause, "Submit or clear the draft there.", code="draft_present")

    def _await_page(self, *before: Page) -> Page:
        """The page after a question, once it is whole. It means nothing if the form has closed."""
        headings, last = [page.heading for page in before], None
        for _ in poll(_TIMEOUT_S, first_s=0.1):
            if not self._asks() and not self._dialogs.is_review(self._page()):
                return Page()
            page = self._page()
            drawn = page == last and self._keyboard.view().draft is None
            if drawn and page.heading not in headings:
                return page
            if drawn and page.at == 1 and not self._is_open():
                return Page()  # the same question, in a new form
            last = page
        raise self._still_open()

    def _await_closed(self, page: Page) -> None:
        """Wait for the dialog to close, so that a `wait` that follows does not meet it."""
        for waited in poll(_TIMEOUT_S, first_s=0.05):
            if refresh_agent(self._agent, ask_tmux=False).state is not State.WAITING:
                return
            with suppress(VeeryError):
                now, has_box = self._page(), self._keyboard.view().draft is not None
                other = (now.above, now.options) != (
                    page.above,
                    page.options,
                ) or not self._is_open()
                if (
                    waited > _NEXT_PAGE_S
                    and other
                    and not (has_box or self._dialogs.is_review(now))
                ):
                    return  # the next dialog
        raise self._still_open()

    def _asks(self) -> bool:
        return refresh_agent(self._agent, ask_tmux=False).reason is Reason.QUESTION

    def _is_open(self) -> bool:
        now = refresh_agent(self._agent, ask_tmux=False)
        return same_dialog(in_front(now, self._dialogs), self._agent)

    def _require_arrow(self) -> None:
        """The way out of check boxes leads through a field, where a letter would be text."""
        down = self._keyboard.bindings.get(Action.DOWN)
        if down and any(len(key) == 1 for key in down.keys):
            raise Refused(
                f"{self._name} moves down with a letter, by {down.setting}; nothing was answered",
                "Bind another key to it there, or answer in the pane.",
                code="not_listening",
            )

    def _require_open(self) -> None:
        """A form's id can change from page to page."""
        goes_on = self._pages and (self._asks() or self._dialogs.is_review(self._page()))
        if not (goes_on or self._is_open()):
            raise self._changed()

    @property
    def _name(self) -> str:
        return self._agent.name

    def _outcome(self) -> str:
        return "the form is only partly answered" if self._pages else "nothing was answered"

    def _changed(self) -> Refused:
        cause = f"the dialog of {self._name} changed meanwhile; {self._outcome()}"
        return Refused(cause, code="dialog_changed")

    def _deaf(self) -> TimedOut:
        return TimedOut(f"the dialog of {self._name} does not react to keys; {self._outcome()}")

    def _still_open(self) -> TimedOut:
        return TimedOut(f"the answer was pressed, but the dialog of {self._name} is still open")

    def _unreadable(self, what: str = "the options") -> VeeryError:
        cause = f"veery cannot make out {what} in the dialog of {self._name}; {self._outcome()}"
        return VeeryError(cause, f"Answer it in the pane: `veery attach {self._name}`.")


def questions_left(questions: Sequence[Question], page: Page) -> Sequence[Question]:
    """The question that the page shows and those after it; none if it shows none of them."""
    heading = page.heading
    texts = enumerate(letters(question.text) for question in questions)
    ends = [(heading.rfind(t) + len(t), len(t), -n) for n, t in texts if t and t in heading]
    return questions[-max(ends)[2] :] if ends else ()


def _boxes(page: Page) -> dict[int, bool]:
    """Whether each check box is ticked, by its number. Empty on a page without any."""
    found = {number: _BOX.match(text) for number, text in page.numbered.items()}
    return {n: box[1] != " " for n, box in found.items() if box} if all(found.values()) else {}
