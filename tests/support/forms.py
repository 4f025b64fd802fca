"""Forms of several questions, as each program's model asks them."""

from tests.support.api import tool

_TOOLS = {
    "claude": "AskUserQuestion",
    "codex": "request_user_input",
    "gemini": "ask_user",
    "opencode": "question",
}
WITH_CHECK_BOXES = ("claude", "gemini", "opencode")


def choice(text, *labels, multiple=False):
    """One question. Only Gemini CLI has any without labels."""
    options = [{"label": label, "description": f"Take {label}"} for label in labels]
    return {"question": text, "options": options, "multiple": multiple}


def form(program, *questions):
    """The reply with which the model of the program with this name asks these questions."""
    asked = [_spelled(program, number, **each) for number, each in enumerate(questions, 1)]
    return tool(_TOOLS[program], questions=asked)


def _spelled(program, number, question, options, multiple):
    own = {
        "claude": {"multiSelect": multiple},
        "codex": {"id": f"part_{number}"},
        "gemini": {"type": "choice" if options else "text", "multiSelect": multiple},
        "opencode": {"multiple": multiple},
    }
    shared = {"question": question, "header": f"Part {number}"}
    return shared | ({"options": options} if options else {}) | own[program]
