"""Both ends of an answer without keys: the hook that waits beside a dialog, and its answerer."""

import os

from veery.agents.protocols.dialogs import Channel, dialogs_for
from veery.model.agent import Agent
from veery.model.answers import Answer
from veery.model.errors import Refused, TimedOut
from veery.model.loose import Json
from veery.model.process import short_id
from veery.model.states import State
from veery.store.held_dialogs import ANSWERS, HELD, HeldDialog, held
from veery.system.polling import poll
from veery.system.processes import Processes

_TIMEOUT_S = 20.0
_LOGGED_WITHIN_S = 1.5


def hold(program: str, pid: int, config_dir: str, payload: Json) -> Json | None:
    """Wait for an answer to the payload's dialog, and return what the hook is to print for it."""
    dialogs, agent = dialogs_for(program), Processes().get(pid)
    channel = dialogs.channel if dialogs else None
    if not (agent and channel and (hook := channel.hold(payload, agent, config_dir))):
        return None
    held()  # which clears up after hooks that were killed
    stored, shell = None, os.getppid()
    try:
        for _ in poll(None, first_s=0.05, max_s=0.2):
            answer = ANSWERS.load(stored.key) if stored else None
            if os.getppid() != shell or not Processes().find(agent.id):
                break
            if (dialog := hook.dialog()) is None:
                break
            if answer:
                ANSWERS.remove(dialog.key)
                return hook.decision(answer)
            if dialog != stored:
                HELD.save(stored := dialog, dialog.key)
    finally:
        if stored:
            HELD.remove(stored.key)
    return None


def held_dialog(agent: Agent) -> HeldDialog | None:
    """The agent's open dialog, if a hook waits beside it."""
    own = [dialog for dialog in held() if dialog.agent_pid == agent.pid]
    for dialog in own:
        if short_id(agent.id, dialog.call) == agent.dialog_id:
            return dialog
    unpaired = [dialog for dialog in own if not dialog.call and dialog.detail == agent.detail]
    call = _call_asked_about(agent)
    return unpaired[0]._replace(call=call) if call and len(unpaired) == 1 else None


def _call_asked_about(agent: Agent) -> str:
    calls = (claim.call for claim in agent.claims if claim.call)
    return next((call for call in calls if short_id(agent.id, call) == agent.dialog_id), "")


def deliver(agent: Agent, channel: Channel, dialog: HeldDialog, answer: Answer) -> None:
    """Hand the answer to the hook, and wait until the agent has acted on it."""
    from veery.operations.targets import refresh_agent  # which the waiting hook can do without

    try:
        ANSWERS.save(answer, dialog.key)
        if all(dialog.is_held() for _ in poll(_TIMEOUT_S)):
            raise TimedOut(f"the hook of {agent.name} does not react; nothing was answered")
        taken = False if ANSWERS.load(dialog.key) else None
    finally:
        ANSWERS.remove(dialog.key)
    open_at = 0.0
    for waited in poll(_TIMEOUT_S):
        now = refresh_agent(agent, ask_tmux=False)
        taken = channel.taken(dialog, answer) if taken is None else taken
        if taken is False or (now.has_ended and not taken):
            cause = f"the dialog of {agent.name} was closed meanwhile; this answer was not taken"
            raise Refused(cause, code="dialog_changed")
        waits = now.state is State.WAITING and now.since == agent.since
        if waits and _call_asked_about(now) in ("", dialog.call):  # the log can be ahead
            open_at = waited
        elif taken or waited - open_at > _LOGGED_WITHIN_S:  # some calls log nothing until they end
            return
    raise TimedOut(
        f"the hook has given the answer, but the dialog of {agent.name} is still open",
        "Look at it with `veery peek`. Another `veery answer` presses keys.",
    )
