"""Gives an agent a prompt, once and whole."""

import time
from collections.abc import Callable
from typing import NamedTuple

from veery.agents.protocols.driver import (
    Action,
    Driver,
    PromptReceipt,
    Receipt,
    ScreenView,
    SentPrompt,
    digest,
    driver_for,
    is_command,
)
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, VeeryError
from veery.model.states import State
from veery.model.text import one_line
from veery.model.worker import PromptStatus
from veery.operations.targets import refresh_agent
from veery.remote.ssh import call
from veery.store import sends
from veery.store.keyboard_locks import typing_into
from veery.system.polling import poll
from veery.system.processes import Processes
from veery.workers.keyboard import Keyboard, typable

__all__ = ["Receipt", "send", "unconfirmed"]
RECEIPT_TIMEOUT_S = 20.0
_START_TIMEOUT_S = 60.0
_REDRAW_S = 0.5  # a dialog or draft that has just gone can show for this long
_ENTER_LOST_AFTER_S = 3.0  # a busy program reads it together with the paste, as a line break
_OWED = (PromptStatus.KEPT, PromptStatus.SENDING)


class Obstacle(NamedTuple):
    cause: str
    fix: str = ""
    passes: bool = False  # by itself, without anybody's help
    code: str = "not_ready"


def owes_first_prompt(agent: Agent) -> bool:
    return bool(agent.worker and agent.worker.prompt in _OWED)


def send(
    agent: Agent,
    text: str,
    *,
    wait: bool = False,
    force: bool = False,
    timeout_s: float | None = None,
    before_typing: Callable[[], None] | None = None,
) -> Receipt:
    """Type a prompt. Raises Refused at a dialog or a draft, and TimedOut if `wait` waits in vain.

    In both cases nothing was typed. `timeout_s` bounds that wait, and then the one for the receipt.
    Whoever passes `before_typing` brings the worker's first prompt, which others go after.
    """
    text = typable(text)
    if agent.host:
        options = ["--wait"] * wait + ["--force"] * force
        options += [] if timeout_s is None else [f"--timeout={timeout_s}"]
        return call(agent, Receipt, "send", "-", *options, field="receipt", text=text)
    limit = timeout_s if timeout_s is not None else None if wait else _START_TIMEOUT_S
    blocked_at = None
    for waited in poll(limit, first_s=0.05):
        with typing_into(agent.id):
            agent = refresh_agent(agent)
            keyboard, driver = Keyboard(agent), driver_for(agent.program)
            obstacle = _obstacle(agent, driver, keyboard, force, first=before_typing is not None)
            if obstacle is None:
                keyboard.check_line_lengths(text)
                if before_typing:
                    before_typing()
                if driver is None:
                    return _type_blindly(agent, keyboard, text)
                receipt_s = RECEIPT_TIMEOUT_S if timeout_s is None else timeout_s
                return _submit(agent, driver, keyboard, text, receipt_s)
        blocked_at = None if obstacle.passes else waited if blocked_at is None else blocked_at
        if blocked_at is not None and waited - blocked_at >= _REDRAW_S and not wait:
            break
    assert obstacle is not None
    cause, fix, passes, code = obstacle
    error = TimedOut if wait or passes else Refused
    raise error(f"{agent.name} {cause}; nothing was sent", fix, code=code)


def unconfirmed(agent: Agent) -> TimedOut:
    """The error for a front end to which the receipt UNCONFIRMED is a failure."""
    cause = f"the text was typed, but {agent.name} has not confirmed it"
    fix = "It may still arrive. Look at the pane before you send it again."
    return TimedOut(cause, fix, code="unconfirmed")


def _obstacle(
    agent: Agent, driver: Driver | None, keyboard: Keyboard, force: bool, first: bool
) -> Obstacle | None:
    view = keyboard.view()
    if agent.state is State.WAITING or view.options:
        about = f" ({agent.detail})" if agent.detail else ""
        fix = "Answer it in the pane or with `veery answer`, or pass --wait."
        return Obstacle(f"is at a dialog{about}", fix, code="dialog_open")
    if driver is None:
        return None
    if not first and owes_first_prompt(agent):
        return Obstacle("has not taken its first prompt yet", passes=True)
    process = Processes().find(agent.process) if agent.process else None
    starting = process is None or time.time() - process.started_at < _START_TIMEOUT_S
    if view.draft is None:
        return Obstacle("does not show its input box", "Look at its pane.", passes=starting)
    if starting and agent.state is State.UNKNOWN and not agent.session_id:
        return Obstacle("has not finished starting", "Look at its pane.", passes=True)
    words = Processes().argv(process.pid) if process and starting and view.blank else []
    if {word.partition("=")[0] for word in words} & set(driver.late_loading_flags):
        return Obstacle("has not loaded its conversation yet", "Look at its pane.", passes=True)
    if view.draft and force:
        view = keyboard.erase_draft()
        return Obstacle("has a draft that cannot be cleared") if view.draft != "" else None
    if view.draft:
        cause = f"has a draft in its input box ({one_line(view.draft, 60)})"
        fix = "Pass --wait to wait until it is gone, or --force to clear it."
        return Obstacle(cause, fix, code="draft_present")
    return None


def _type_blindly(agent: Agent, keyboard: Keyboard, text: str) -> Receipt:
    keyboard.paste(text)
    if agent.program:  # a described one, which may take a quick Enter for part of the paste
        time.sleep(_REDRAW_S)
        now = time.time()
        sends.save(agent.id, sends.Send(now, digest(text), "", agent.pid or 0, Receipt.SENT, now))
    keyboard.act(Action.SUBMIT)
    return Receipt.SENT


def _submit(
    agent: Agent, driver: Driver, keyboard: Keyboard, text: str, receipt_s: float
) -> Receipt:
    """Enter is pressed only while the text stands in the box: a dialog would take it for a yes."""
    send = sends.Send(time.time(), digest(text), agent.session_id, agent.pid or 0)
    sends.save(agent.id, send)
    try:
        keyboard.paste_prompt(text)
        for _ in poll(max(receipt_s, RECEIPT_TIMEOUT_S), first_s=0.01):
            if keyboard.view().draft:
                time.sleep(driver.submit_pause_s)
                if typed := keyboard.view().draft:
                    break
        else:
            return Receipt.UNCONFIRMED
        keyboard.act(Action.SUBMIT)
    except TimedOut:  # a stalled tmux may still deliver it
        return Receipt.UNCONFIRMED
    next_refresh, next_enter = 1.0, _ENTER_LOST_AFTER_S
    for waited in poll(receipt_s):
        if refreshes := waited > next_refresh:  # the conversation may begin with this prompt
            agent, next_refresh = refresh_agent(agent), waited + 1
        taken = find_receipt(agent, driver, send)
        if refreshes and not taken:
            try:
                view = Keyboard(agent).view()
                if view.draft == typed and waited > next_enter:
                    keyboard.act(Action.SUBMIT)
                    next_enter *= 3
            except VeeryError:  # the agent has ended
                break
            taken = _on_screen(view, text)
        if taken:
            sends.save(agent.id, send._replace(receipt=taken.receipt, taken_at=taken.at))
            return taken.receipt
    return Receipt.UNCONFIRMED


def _on_screen(view: ScreenView, text: str) -> PromptReceipt | None:
    """The receipt that the screen shows. Not every program logs a queued prompt or a command."""
    if view.draft:
        return None
    if view.queued:
        return PromptReceipt(Receipt.QUEUED, time.time())
    return PromptReceipt(Receipt.DELIVERED, time.time()) if is_command(text) else None


def find_receipt(agent: Agent, driver: Driver, send: sends.Send) -> PromptReceipt | None:
    """The evidence of what has become of a prompt that was submitted."""
    session_id = send.session_id or agent.session_id
    return driver.receipt(agent, SentPrompt(send.at, send.digest, session_id))
