"""What the card of an agent shows: its dialog, or the reply with which it has finished."""

import hashlib

from veery.model.agent import Agent
from veery.model.codec import to_json
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.operations.peek import peek, peek_screen
from veery.web import markup
from veery.web.screen import screen

_REPLY_LENGTH = 600  # characters


def fingerprint(shown: object) -> str:
    """Stands for all that was shown. Of a dialog that is more than its id, which pages share."""
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:24]


def subject(agent: Agent) -> tuple[object, ...] | None:
    """What its card is about, if it has one. The card is read again when this changes."""
    if agent.state is State.WAITING:
        return agent.dialog_id, agent.detail
    return (agent.since, agent.detail) if agent.attention == "done" else None


def card(agent: Agent) -> Json | None:
    _, reply, dialog = peek(agent)
    if agent.state is not State.WAITING:
        start = reply[:_REPLY_LENGTH] + "…" * (len(reply) > _REPLY_LENGTH)
        return {"reply": markup.markdown(start)} if reply else None
    if dialog is None:
        return None
    shown: Json = to_json(dialog) | {"shown": fingerprint(dialog), "is_form": dialog.is_form}
    if dialog.reason == Reason.PLAN and dialog.whole:
        shown |= {"text": "", "plan": markup.markdown(dialog.text)}
    if not (dialog.whole or dialog.questions):  # then only its own screen has it all
        shown["screen"] = screen(peek_screen(agent).screen or "")
    return {key: value for key, value in shown.items() if value}
