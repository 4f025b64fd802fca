"""Tells what a person typed from the other things that Claude Code files as the user's."""

import re

_LOCAL = ("<local-command-", "<command-name>", "<bash-input>", "<bash-stdout>", "<bash-stderr>")
_FROM_PROGRAM = ("<task-notification>", "<teammate-message", "<cross-session-message")


def is_local(text: str) -> bool:
    """A built-in command such as `/clear`, a `!` command, or their output: none starts a turn."""
    return text.lstrip().startswith(_LOCAL)


def is_from_program(text: str) -> bool:
    return text.lstrip().startswith(_FROM_PROGRAM)


def is_interruption(text: str) -> bool:
    return text.startswith("[Request interrupted by user")


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def as_typed(text: str) -> str:
    if text.startswith("<command-message>"):
        return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    if "<pasted_content" in text or "<teammate-message" in text:
        return re.sub(r"</?(?:pasted_content|teammate-message)[^>]*>\n?", "", text).strip()
    return text
