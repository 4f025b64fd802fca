"""Types one prompt into an agent, once and whole, and keeps its record meanwhile.

The keyboard is locked for one step at a time, each of which begins with a look at the screen. So
a dialog can be answered between any two, and another process can take over after any.
"""

import re
import time
from typing import Any, NamedTuple

from veery.agents.protocols.driver import (
    Action,
    Driver,
    PromptReceipt,
    Receipt,
    ScreenView,
    SentPrompt,
    driver_for,
)
from veery.config.settings import Settings
from veery.fleet.turn_rules import RECEIPT_TIMEOUT_S
from veery.fleet.turns import history
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, VeeryError
from veery.model.states import Reason, State
from veery.model.text import letters, one_line
from veery.model.turn import Turn, TurnState
from veery.model.worker import PromptStatus
from veery.operations.targets import refresh_agent
from veery.store import agent_locks, turns, workers
from veery.system.files import LockHeld
from veery.system.polling import poll
from veery.system.processes import Processes
from veery.workers.keyboard import Keyboard

START_TIMEOUT_S = 60.0
_REDRAW_S = 0.5  # a dialog or draft that has just gone can show for this long
_FULL_REDRAW_S = 3.0  # for which the box can be missing, while a whole conversation is drawn again
_STEP_S = 1.0  # the longest that a step waits for the text to show, or for the receipt
_ENTER_LOST_AFTER_S = 3.0  # a busy program reads it together with the paste, as a line break
_COLLAPSED = r"\[(Paste|Saved pasted)[^\]]*\]"  # what each program shows in place of a long text


class Obstacle(NamedTuple):
    cause: str
    fix: str = ""
    passes: bool = False  # by itself, without anybody's help
    code: str = "not_ready"
    grace_s: float = _REDRAW_S


def shows_text(draft: str, text: str) -> bool:
    """Whether a draft is this text, or the end of it that fits the box."""
    shown = letters(draft)
    return bool(re.fullmatch(_COLLAPSED, draft) or (shown and letters(text).endswith(shown)))


class Delivery:
    def __init__(self, agent: Agent, turn: Turn, text: str, *, force: bool = False) -> None:
        self.agent, self.turn = agent, turn
        self.is_stored = any(stored.id == turn.id for stored in turns.load(agent.id))
        self.met_dialog = bool(turn.typed_at)  # since the paste, which it may have swallowed
        self._text, self._force = text, force
        self._draft = ""  # the text, as the box has shown it
        self._moved_at = self._blocked_at = time.monotonic()  # the last key; the last obstacle
        self._enter_after_s = _ENTER_LOST_AFTER_S

    def run(self, *, wait: bool, timeout_s: float | None) -> None:
        """Go on until there is a receipt, or no more can be done. Raises if nothing was typed."""
        limit = timeout_s if timeout_s is not None else None if wait else START_TIMEOUT_S
        receipt_s = RECEIPT_TIMEOUT_S if timeout_s is None else timeout_s
        passing_at = 0.0
        for waited in poll(None, first_s=0.02):
            try:
                obstacle = self._locked_step()
            except VeeryError:  # such as when the agent has ended
                if not self.turn.typed_at:
                    raise
                self.met_dialog = False
                return
            is_typed = self.turn.state is TurnState.TYPED
            if self.turn.receipt or (is_typed and self._is_taken(_STEP_S)):
                return
            passing_at = waited if obstacle is None or obstacle.passes else passing_at
            late = limit is not None and waited >= limit
            gives_up = late or (obstacle and waited - passing_at >= obstacle.grace_s and not wait)
            if obstacle and not obstacle.passes:
                self._blocked_at = time.monotonic()
            if obstacle and not is_typed:
                if gives_up and not self.turn.typed_at:
                    cause, fix, passes, code, _ = obstacle
                    error = TimedOut if wait or passes else Refused
                    raise error(f"{self.agent.name} {cause}; nothing was sent", fix, code=code)
                self._note(obstacle.cause if wait or self.turn.typed_at else "")
                if gives_up:
                    return
            elif self._is_overdue(receipt_s, wait and not late):
                return

    def _is_overdue(self, receipt_s: float, patient: bool) -> bool:
        since = max(self._moved_at, self._blocked_at if patient else 0)
        allowed_s = receipt_s if self.turn.state is TurnState.TYPED else RECEIPT_TIMEOUT_S
        if overdue := time.monotonic() - since >= allowed_s:
            self._note("the text never showed in its input box" * (not self._draft))
            self.met_dialog = self.met_dialog and self._blocked_at > time.monotonic() - 2 * _STEP_S
        return overdue

    def _note(self, note: str) -> None:
        if note and note != self.turn.note and self.turn.state is TurnState.HELD:
            self._record(note=note)

    def _record(self, **fields: Any) -> None:
        self.turn = self.turn._replace(**fields)
        if self.is_stored:
            turns.change(self.agent.id, self.turn.id, **fields)
        else:
            turns.add(self.agent.id, self.turn, self._text)
            self.is_stored = True

    def _locked_step(self) -> Obstacle | None:
        try:
            with agent_locks.typing_into(self.agent.id, _STEP_S / 10):
                return self._step()
        except LockHeld:
            return Obstacle("is being typed into by another veery", passes=True, code="locked")
        except Refused as refusal:  # by the keyboard, whose look at the screen is the last
            if refusal.code not in ("dialog_open", "draft_present"):
                raise
            self.met_dialog = self.met_dialog or bool(self.turn.typed_at)
            what = "is at a dialog" if refusal.code == "dialog_open" else "has a draft"
            return Obstacle(what, passes=self._force, code=refusal.code)

    def _step(self) -> Obstacle | None:
        now = time.time()
        self.agent = refresh_agent(self.agent)
        keyboard, driver = Keyboard(self.agent), driver_for(self.agent.program)
        view = keyboard.view()
        if self.turn.typed_at and driver:
            return self._go_on(driver, keyboard, view)
        earlier = history(self.agent, Settings.load(), now)
        obstacle = _dialog(self.agent, view) or self._turn_to_come(earlier)
        if not obstacle and driver:
            obstacle = _unfit_box(self.agent, driver, keyboard, view, self._force)
        if not obstacle:
            self._paste(driver, keyboard)
        return obstacle

    def _turn_to_come(self, earlier: list[Turn]) -> Obstacle | None:
        if (self.turn.is_queued or self.turn.is_retry) and self.agent.is_busy:
            return Obstacle("has begun another turn", code="mid_turn")
        if self.agent.program and self.agent.owes_first_prompt and not self.turn.is_first:
            return Obstacle("has not taken its first prompt yet", passes=True)
        begun = (t for t in earlier if t.typed_at and t.is_open and not (t.receipt or t.taken_at))
        if any(turn.sender and Processes().find(turn.sender) for turn in begun):
            return Obstacle("has not taken an earlier prompt yet", passes=True)
        return None

    def _paste(self, driver: Driver | None, keyboard: Keyboard) -> None:
        keyboard.check_line_lengths(self._text)
        agent = self.agent
        where = {"pid": agent.pid, "session_id": agent.session_id, "transcript": agent.transcript}
        before = self.turn.typed_at
        self._record(typed_at=before or time.time(), note="", **where)
        try:
            keyboard.paste_prompt(self._text)
        except VeeryError as error:
            if not isinstance(error, TimedOut):  # after which tmux may still deliver it
                self._record(typed_at=before)
            raise
        self.met_dialog, self._moved_at = False, time.monotonic()
        if driver is None:
            time.sleep(_REDRAW_S * bool(agent.program))  # a quick Enter can count as pasted
            self._press_enter(keyboard)
            self._record(receipt=Receipt.SENT)
            return
        for _ in poll(_STEP_S, first_s=0.01):
            if (view := keyboard.view()).draft or view.options:
                self._submit(driver, keyboard)
                return

    def _submit(self, driver: Driver, keyboard: Keyboard) -> None:
        """Press Enter only while the text stands in the box: a dialog would take it for a yes."""
        time.sleep(driver.submit_pause_s)
        view = keyboard.view()
        self.met_dialog = self.met_dialog or bool(view.options)
        if view.draft:
            self._draft = view.draft
            self._press_enter(keyboard)

    def _press_enter(self, keyboard: Keyboard) -> None:
        """The record comes first, so that a prompt is never submitted twice."""
        before = self.turn.state
        self._mark(TurnState.TYPED)
        try:
            keyboard.act(Action.SUBMIT)
        except Refused:
            self._mark(before)
            raise
        self._moved_at = time.monotonic()

    def _mark(self, state: TurnState) -> None:
        if state is not self.turn.state:
            if self.turn.is_first:
                status = PromptStatus.KEPT if state is TurnState.HELD else PromptStatus.SENDING
                workers.update(self.agent.id, prompt=status)
            self._record(state=state, note="")

    def _go_on(self, driver: Driver, keyboard: Keyboard, view: ScreenView) -> Obstacle | None:
        """A step after the paste. Only a text that was never submitted is pasted again."""
        is_held = self.turn.state is TurnState.HELD
        if self._is_taken(0) or self._shows_receipt(view):
            return None
        if obstacle := _dialog(self.agent, view):
            self.met_dialog = True
            return obstacle
        if view.draft is None:
            return _covered(view) if self.met_dialog else None
        calm_s = time.monotonic() - max(self._moved_at, self._blocked_at)
        is_ours = view.draft == self._draft or shows_text(view.draft, self._text)
        if view.draft and is_held:
            if self.met_dialog and not is_ours:
                return _draft(view)
            self._submit(driver, keyboard)
        elif view.draft and is_ours and calm_s > self._enter_after_s:
            self._enter_after_s *= 2
            self._press_enter(keyboard)
        elif is_held and self.met_dialog and calm_s > _STEP_S:
            self._paste(driver, keyboard)
        return None

    def _shows_receipt(self, view: ScreenView) -> bool:
        """Not every program logs a queued prompt or a command."""
        submitted = self.turn.state is TurnState.TYPED and not view.draft
        if submitted and (view.queued or self.turn.is_command):
            receipt = Receipt.QUEUED if view.queued else Receipt.DELIVERED
            self._take(PromptReceipt(receipt, time.time()))
        return bool(self.turn.receipt)

    def _is_taken(self, within_s: float) -> bool:
        driver, turn = driver_for(self.agent.program), self.turn
        sent = SentPrompt(turn.typed_at, turn.digest, turn.session_id or self.agent.session_id)
        for _ in poll(within_s):
            if driver and (taken := driver.receipt(self.agent, sent)):
                self._take(taken)
                return True
        return False

    def _take(self, taken: PromptReceipt) -> None:
        """A queued command counts as taken, since nothing will say when it runs."""
        arrived = taken.receipt is Receipt.DELIVERED or self.turn.is_command
        state, at = (TurnState.TAKEN, taken.at) if arrived else (TurnState.TYPED, 0.0)
        transcript = self.agent.transcript or refresh_agent(self.agent).transcript

        def changed(turn: Turn) -> Turn:
            """A reader may have found the prompt in the log first."""
            if turn.id != self.turn.id:
                return turn
            turn = turn if turn.has_arrived else turn._replace(state=state, taken_at=at)
            return turn._replace(receipt=taken.receipt, transcript=transcript, note="")

        self.turn = changed(self.turn)
        turns.update(self.agent.id, changed)
        if self.agent.worker and not self.agent.certain and arrived and not self.turn.is_command:
            self._confirm_conversation()

    def _confirm_conversation(self) -> None:
        if workers.read(self.agent.id).prompted_in != self.agent.session_id:
            workers.update(self.agent.id, prompted_in=self.agent.session_id)


def _dialog(agent: Agent, view: ScreenView) -> Obstacle | None:
    if agent.state is not State.WAITING and not view.options:
        return None
    about = f" ({agent.detail})" if agent.detail and agent.state is State.WAITING else ""
    fix = "Answer it in the pane or with `veery answer`, or pass --wait."
    return Obstacle(f"is at a dialog{about}", fix, code="dialog_open")


def _covered(view: ScreenView, *, passes: bool = False) -> Obstacle:
    if view.covered_by:
        return Obstacle(f"shows {view.covered_by}", "Leave that in its pane.", code="not_listening")
    return Obstacle(
        "does not show its input box", "Look at its pane.", passes, grace_s=_FULL_REDRAW_S
    )


def _draft(view: ScreenView) -> Obstacle:
    cause = f"has a draft in its input box ({one_line(view.draft or '', 60)})"
    fix = "Pass --wait to wait until it is gone, or --force to clear it."
    return Obstacle(cause, fix, code="draft_present")


def _unfit_box(
    agent: Agent, driver: Driver, keyboard: Keyboard, view: ScreenView, force: bool
) -> Obstacle | None:
    drawer = agent.viewer or agent.process
    process = Processes().find(drawer) if drawer else None
    young = process is None or time.time() - process.started_at < START_TIMEOUT_S
    starting = young and (bool(agent.viewer) or agent.reason not in (Reason.DONE, Reason.API))
    if view.draft is None:
        return _covered(view, passes=starting)
    if starting and agent.state is State.UNKNOWN and not agent.session_id:
        return Obstacle("has not finished starting", "Look at its pane.", passes=True)
    words = Processes().argv(process.pid) if process and starting and view.blank else []
    if {word.partition("=")[0] for word in words} & set(driver.late_loading_flags):
        return Obstacle("has not loaded its conversation yet", "Look at its pane.", passes=True)
    if view.draft and force:
        cleared = keyboard.erase_draft().draft == ""
        return None if cleared else Obstacle("has a draft that cannot be cleared")
    return _draft(view) if view.draft else None
