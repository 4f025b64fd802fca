"""How veery learns of the commands and agent types that extend an agent program."""

import os
from collections.abc import Callable
from typing import Protocol

from veery.agents import role
from veery.config.settings import Settings
from veery.model.errors import Warn
from veery.model.events import Event
from veery.model.loose import Json

_EXTENSIBLE = ("claude",)

LoopReader = Callable[[str, Warn], Json | None]  # takes a worktree


class Extensions(Protocol):
    session_variable: str  # tells a command that the agent runs which conversation it serves

    def knows_agent_type(self, name: str, folders: list[str], settings: Settings) -> bool:
        """Whether the type is built in, or defined by the user, a plugin or one of `folders`."""

    def is_custom_command(self, name: str, event: Event, settings: Settings) -> bool:
        """Whether the skill or command of this event is an addition to the program."""


def extensions() -> dict[str, Extensions]:
    return {program: role(program, "extensions") for program in _EXTENSIBLE}


def calling_session() -> str | None:
    """The conversation of the agent that runs this process."""
    values = (os.environ.get(each.session_variable) for each in extensions().values())
    return next(filter(None, values), None)
