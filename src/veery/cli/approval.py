"""Asks whether a command from a project's file may run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from veery.cli.console import confirm
from veery.model.errors import Refused
from veery.model.text import visible
from veery.operations.spawn import Unapproved

T = TypeVar("T")


def approving(act: Callable[[Sequence[str]], T], given: Sequence[str], *, yes: bool) -> T:
    """Call `act` with the approved texts until it lacks none. With any `given`, nobody is asked."""
    approved = list(given)
    while True:
        try:
            return act(approved)
        except Unapproved as refusal:
            if given or refusal.command in approved or not (yes or _is_approved(refusal)):
                raise
            approved.append(refusal.command)


def _is_approved(refusal: Unapproved) -> bool:
    with suppress(Refused):
        shown = f"This project's {refusal.kind} command is:\n  {visible(refusal.command)}"
        return confirm(f"{shown}\nRun it, now and in future?")
    return False
