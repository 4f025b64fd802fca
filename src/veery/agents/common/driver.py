"""What the drivers have in common."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from veery.agents.common.logs import Passage, Role
from veery.agents.common.syntax import Syntax
from veery.agents.protocols.driver import (
    OUT_OF_ORDER_S,
    PromptReceipt,
    Receipt,
    ScreenView,
    SentPrompt,
    digest,
)
from veery.model.process import Process
from veery.model.worker import Conversation
from veery.system.processes import Processes

_MOST_JOINED = 16


class CommonDriver:
    syntax: Syntax
    agreeing: str  # a pattern for the options that say yes, of which the first grants the least
    completed = "@$"  # the signs that begin a word for which it offers suggestions
    # Not C-c, which would end a turn.
    erase_keys: Sequence[str] = (*["C-k"] * 20, *["C-u"] * 20, "BSpace")
    dismiss_keys: Sequence[str] = ("Escape",)
    late_loading_flags: Sequence[str] = ()
    submit_pause = 0.05

    def starts(self, command: Sequence[str]) -> bool:
        return self.syntax.starts(command)

    def is_interactive(self, command: Sequence[str]) -> bool:
        return self.syntax.is_interactive(command)

    def is_shared(self, process: Process, processes: Processes) -> bool:
        return False

    def conversation(self, process: Process, config_dir: str) -> Conversation | None:
        """Only a look at the whole fleet can tell, and each such look notes it."""
        return None

    def as_typed(self, text: str) -> str:
        """A leading `!` would run the text in a shell. After a backslash Enter can break the
        line, and after a word that is being completed it takes the suggestion."""
        before = " " if text.startswith("!") else ""
        after = " " if re.search(rf"(\\|\s[{self.completed}]\S*)\Z", f" {text}"[-300:]) else ""
        return before + text + after

    def allowing(self, view: ScreenView) -> int | None:
        return next(
            (n for n, text in enumerate(view.options) if re.match(self.agreeing, text)), None
        )

    def choosing(self, view: ScreenView, option: int) -> Sequence[str]:
        return ("Enter",)

    def interrupting(self, screen: str) -> Sequence[str]:
        return ("Escape",)

    def asks_to_confirm(self, screen: str) -> bool:
        return False


def delivered(newest_first: Iterable[Passage], sent: SentPrompt) -> PromptReceipt | None:
    """The receipt of a program that writes a prompt down when it takes it up."""
    with suppress(OSError):
        for role, text, at, _ in newest_first:
            if at < sent.at - OUT_OF_ORDER_S:
                break
            if role is Role.PROMPT and at >= sent.at - 0.001 and _holds(text, sent):
                return PromptReceipt(Receipt.DELIVERED, at)
    return None


def _holds(text: str, sent: SentPrompt) -> bool:
    """Prompts that were queued together can be joined by empty lines."""
    parts = text.split("\n\n")
    cuts = range(len(parts) + 1) if len(parts) <= _MOST_JOINED else (0, len(parts))
    pieces = ("".join(parts[first:end]) for first in cuts for end in cuts if first < end)
    return any(digest(piece) == sent.digest for piece in pieces)


def elsewhere(variable: str, value: str, own: str) -> dict[str, str]:
    """The variable that leads to a conversation's folder, if this environment does not."""
    return {variable: value} if value and os.path.realpath(value) != os.path.realpath(own) else {}
