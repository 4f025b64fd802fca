"""What a card shows of an agent's dialog."""

import hashlib

from veery.model.agent import Agent
from veery.model.codec import to_json
from veery.model.loose import Json
from veery.model.states import Reason
from veery.operations.peek import peek, peek_screen
from veery.web import markup
from veery.web.screen import screen


def fingerprint(shown: object) -> str:
    """Stands for all that was shown. Of a dialog that is more than its id, which pages share."""
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:24]


def card(agent: Agent) -> Json | None:
    if (dialog := peek(agent).dialog) is None:
        return None
    shown: Json = to_json(dialog) | {"shown": fingerprint(dialog)}
    if dialog.reason == Reason.PLAN and dialog.whole:
        shown |= {"text": "", "plan": markup.markdown(dialog.text)}
    if not (dialog.whole or dialog.questions):  # then only its own screen has it all
        shown["screen"] = screen(peek_screen(agent).screen or "")
    return {key: value for key, value in shown.items() if value}
