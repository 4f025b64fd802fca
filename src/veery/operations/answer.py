"""Answers an agent's dialog."""

import time
from contextlib import suppress

from veery.agents.protocols.driver import Driver, ScreenView, driver_for
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, UsageError, VeeryError
from veery.model.states import Reason, State
from veery.operations.targets import refresh_agent
from veery.remote.ssh import call
from veery.store.keyboard_locks import typing_into
from veery.system.polling import poll
from veery.workers.keyboard import Keyboard

ALLOW, DENY = "allow", "deny"
_TIMEOUT_S = 20.0
_DIALOG_KEY_DELAY_S = 0.5  # the least time for which a new dialog is left alone
_DEAF_S = 0.3  # Claude Code ignores Enter for 0.1 to 0.2 s after it has drawn a dialog
_KEY_TIMEOUT_S = 0.7
_NEXT_PAGE_S = 1.0


def options(agent: Agent) -> tuple[str, ...]:
    """The options of the open dialog, as `answer` counts them from 1."""
    driver = driver_for(agent.program)
    return driver.view(Keyboard(agent).screen()).options if driver else ()


def answer(agent: Agent, choice: str | int, *, dialog_id: str | None = None) -> str:
    """Choose ALLOW, DENY or an option's number, and return the words of what was chosen.

    Raises Refused if no dialog is open, or not the one with `dialog_id`.
    """
    if agent.host:
        dialog = [f"--dialog={dialog_id}"] if dialog_id is not None else []
        return call(agent, str, "answer", str(choice), *dialog, field="answer")
    with typing_into(agent.id):
        agent = refresh_agent(agent)
        keyboard, driver = Keyboard(agent), driver_for(agent.program)
        if driver is None:
            raise VeeryError(
                f"veery does not know the dialogs of {agent.name}", "Use `veery send`."
            )
        _require_dialog(agent, dialog_id)
        if (age := time.time() - agent.since) < _DIALOG_KEY_DELAY_S:
            time.sleep(min(_DIALOG_KEY_DELAY_S - age, _DIALOG_KEY_DELAY_S))
            _require_dialog(agent := refresh_agent(agent), dialog_id)
        view = _menu(driver, keyboard)
        option = _option(agent, driver, view, choice)
        if len(view.options) > 1:
            _select(agent, driver, keyboard, view, option)
        else:
            time.sleep(_DEAF_S)
        _require_dialog(refresh_agent(agent, ask_tmux=False), agent.dialog_id)
        before = keyboard.screen()
        if option is not None and driver.view(before) != view._replace(selected=option):
            raise _changed(agent)
        keyboard.press(driver.dismiss_keys if option is None else driver.choosing(view, option))
        _await_answered(agent, driver, keyboard, before)
    return DENY if option is None else view.options[option]


def _require_dialog(agent: Agent, dialog_id: str | None) -> None:
    if agent.state is not State.WAITING:
        raise Refused(f"{agent.name} has no dialog open; nothing was answered", code="no_dialog")
    if dialog_id is not None and dialog_id != agent.dialog_id:
        raise Refused(
            f"the dialog {dialog_id} is no longer open; nothing was answered",
            f"{agent.name} now asks: {agent.detail} (dialog {agent.dialog_id}).",
            code="dialog_changed",
        )


def _changed(agent: Agent) -> Refused:
    cause = f"the dialog of {agent.name} changed meanwhile; nothing was answered"
    return Refused(cause, code="dialog_changed")


def _menu(driver: Driver, keyboard: Keyboard) -> ScreenView:
    """The screen can be behind the evidence, and a dialog held back while someone types."""
    for waited in poll(10):
        view = driver.view(keyboard.screen())
        if view.options or (view.draft is None and waited > 1):
            break
    return view


def _option(agent: Agent, driver: Driver, view: ScreenView, choice: str | int) -> int | None:
    if choice == DENY:
        return None
    if not view.options:
        raise VeeryError(
            f"veery cannot make out the options of the dialog of {agent.name}",
            f"Answer it in the pane: `veery attach {agent.name}`.",
        )
    listed = "\n".join(f"  {number}. {text}" for number, text in enumerate(view.options, 1))
    if isinstance(choice, int):
        if not 1 <= choice <= len(view.options):
            raise UsageError(f"the dialog has no option {choice}", f"It has:\n{listed}")
        return choice - 1
    allowing = None if agent.reason is Reason.QUESTION else driver.allowing(view)
    if choice != ALLOW or allowing is None:
        raise UsageError(
            f"this dialog cannot be answered with {choice}", f"Give a number:\n{listed}"
        )
    return allowing


def _select(
    agent: Agent, driver: Driver, keyboard: Keyboard, menu: ScreenView, option: int | None
) -> None:
    """A new dialog ignores keys, and does not show when that ends. The answer can be pressed only
    once, but an arrow until it moves the mark. The pause counts from then, since a busy machine
    draws a dialog long after the evidence has announced it."""
    at, has_moved = menu.selected or 0, False
    for _ in poll(_TIMEOUT_S, first_s=0.005, max_s=0.005):
        if has_moved and option in (None, at):
            time.sleep(_DEAF_S)  # also for an arrow that was taken to be lost, and is only late
            if (at := _marked(agent, driver, keyboard, menu)) == option or option is None:
                return
        upwards = at > 0 if option in (None, at) else (option or 0) < at
        back, forth = ("Left", "Right") if menu.sideways else ("Up", "Down")
        keyboard.press([back if upwards else forth])
        for _ in poll(_KEY_TIMEOUT_S):
            if (now := _marked(agent, driver, keyboard, menu)) != at:
                at, has_moved = now, True
                break
    raise TimedOut(f"the dialog of {agent.name} does not react to keys; nothing was answered")


def _marked(agent: Agent, driver: Driver, keyboard: Keyboard, menu: ScreenView) -> int:
    view = _menu(driver, keyboard)
    if view.selected is None or len(view.options) != len(menu.options):
        raise _changed(agent)
    return view.selected


def _await_answered(agent: Agent, driver: Driver, keyboard: Keyboard, before: str) -> None:
    """Wait for the dialog to close, so that a `wait` that follows does not meet it."""
    for waited in poll(_TIMEOUT_S, first_s=0.05):
        if refresh_agent(agent, ask_tmux=False).state is not State.WAITING:
            return
        with suppress(VeeryError):
            screen = keyboard.screen()
            if waited > _NEXT_PAGE_S and screen != before and driver.view(screen).draft is None:
                return  # the next dialog, or the next question of this one
    raise TimedOut(f"the answer was pressed, but the dialog of {agent.name} is still open")
