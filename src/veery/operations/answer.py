"""Answers an agent's dialog: through a hook if one waits beside it, and else with keys."""

import time

from veery.agents.protocols.dialogs import Dialogs, dialogs_for
from veery.fleet.verdict import SETTLE_S
from veery.model.agent import Agent
from veery.model.answers import ALLOW, DENY, Answer, check_form, listing, parse
from veery.model.errors import Refused, UsageError, VeeryError
from veery.model.evidence import Life
from veery.model.states import Reason, State
from veery.operations.answer_by_hook import deliver, held_dialog
from veery.operations.answer_by_keys import AnswerByKeys
from veery.operations.dialog_keys import in_front
from veery.operations.send import Receipt, send, unconfirmed
from veery.operations.targets import refresh_agent
from veery.remote.ssh import call
from veery.store.agent_locks import answering
from veery.store.held_dialogs import HeldDialog
from veery.system.polling import poll
from veery.workers.keyboard import Keyboard, typable

_HOOK_STARTS_WITHIN_S = 3.0
_TURN_ENDS_WITHIN_S = 5.0
_OF_A_TURN = (Reason.PERMISSION, Reason.PLAN, Reason.QUESTION)


def answer(
    agent: Agent, *choices: str | int, text: str | None = None, dialog_id: str | None = None
) -> str:
    """Answer as the arguments of `veery answer` say, and return the words of what was chosen.

    Raises Refused if no dialog is open, or not the one with `dialog_id`.
    """
    given = _typable(parse(choices, text))
    if agent.host:
        words = [given.verb] if given.verb else [pick.argument() for pick in given.picks]
        words += [f"--text={given.reason}"] if given.reason else []
        words += [f"--dialog={dialog_id}"] if dialog_id is not None else []
        return call(agent, str, "answer", *words, field="answer")
    if (dialogs := dialogs_for(agent.program)) is None:
        raise VeeryError(f"veery does not know the dialogs of {agent.name}", "Use `veery send`.")
    if (agent := settled(agent)).has_ended or agent.life is Life.SUSPENDED:
        Keyboard(agent)  # which says why it takes no input
    meant = _meant(agent, dialogs, dialog_id)
    with answering(agent.id):
        agent = _meant(refresh_agent(agent), dialogs, meant.dialog_id)
        if given.reason and agent.reason not in _OF_A_TURN:
            raise UsageError("this dialog takes no reason", "Leave out --text.")
        if (chosen := _by_hook(agent, dialogs, given)) is not None:
            return chosen
        chosen = (keys := AnswerByKeys(agent, dialogs)).answer(given)
    if given.reason and not keys.gave_reason:
        _send_reason(agent, given.reason)
    return chosen


def settled(agent: Agent) -> Agent:
    """The agent, once its log has had time to say what a new dialog is about."""
    agent = refresh_agent(agent)
    if agent.state is not State.WAITING or (age := time.time() - agent.since) >= SETTLE_S:
        return agent
    time.sleep(min(SETTLE_S - age, SETTLE_S))
    return refresh_agent(agent)


def _typable(given: Answer) -> Answer:
    picks = tuple(pick._replace(words=pick.words and typable(pick.words)) for pick in given.picks)
    return Answer(given.verb, given.reason and typable(given.reason), picks)


def _meant(agent: Agent, dialogs: Dialogs, dialog_id: str | None) -> Agent:
    """The agent at the dialog with this id, or without one at that of its entry."""
    if agent.state is not State.WAITING:
        raise Refused(f"{agent.name} has no dialog open; nothing was answered", code="no_dialog")
    if dialog_id in (None, agent.dialog_id):
        return agent
    if dialog_id != (agent := in_front(agent, dialogs)).dialog_id:
        raise Refused(
            f"the dialog {dialog_id} is no longer open; nothing was answered",
            f"{agent.name} now asks: {agent.detail} (dialog {agent.dialog_id}).",
            code="dialog_changed",
        )
    return agent


def _by_hook(agent: Agent, dialogs: Dialogs, given: Answer) -> str | None:
    """The words of what was chosen, or None where the answer takes keys."""
    if dialogs.channel is None or agent.reason not in _OF_A_TURN:
        return None
    has_pane = bool(agent.tmux and agent.tmux.pane) and not agent.headless
    found = (held_dialog(agent) for _ in poll(0 if has_pane else _HOOK_STARTS_WITHIN_S))
    if (dialog := next(filter(None, found), None)) is None:
        if has_pane:
            return None
        raise VeeryError(
            f"{agent.name} is in no tmux pane that veery can reach, and no hook waits to answer",
            "Answer it where it runs. After `veery setup`, a hook takes the answer, "
            "unless a subagent asks in a terminal or a job.",
        )
    try:
        chosen = _spelled(dialog, given) or dialogs.channel.yes(agent.reason)
    except UsageError:
        if has_pane and given.picks:  # which may be for the page that shows
            return None
        raise
    deliver(agent, dialogs.channel, dialog, given)
    return chosen


def _spelled(dialog: HeldDialog, given: Answer) -> str:
    """The answer's words, which a yes lacks. Raises UsageError if a hook cannot give it."""
    if given.verb == DENY:
        return DENY
    if not dialog.questions:
        if given.picks:
            raise UsageError("no pane shows this dialog's options", "Give allow or deny.")
        return ""
    if given.verb == ALLOW:
        fix = f"Give numbers or words:\n{listing(dialog.questions)}"
        raise UsageError("this dialog cannot be answered with allow", fix)
    check_form(given.picks, dialog.questions)
    pairs = zip(given.picks, dialog.questions, strict=True)
    return "; ".join(pick.spelled(question.options) for pick, question in pairs)


def _send_reason(agent: Agent, reason: str) -> None:
    """Follow a denial by keys, which ends the turn, with its reason as the next prompt."""
    for _ in poll(_TURN_ENDS_WITHIN_S):
        if not (agent := refresh_agent(agent)).is_busy:
            break
    try:
        sent = send(agent, f"No: {reason}")  # never a slash command
        if sent.receipt is Receipt.UNCONFIRMED:
            raise unconfirmed(agent, sent)
    except VeeryError as error:
        cause = f"the dialog was denied, but its reason has not arrived: {error.cause}"
        raise VeeryError(cause, "Look at the pane, and give it with `veery send`.") from None
