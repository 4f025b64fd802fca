"""What veery can add to a program that has slash commands, and hooks that can talk back."""

from typing import Protocol

from veery.agents import role
from veery.config.settings import Settings
from veery.model.loose import Json
from veery.store.plan import Plan

PROGRAM = "claude"
WARNING_COMMAND = "_overlap_warning"


class SlashCommands(Protocol):
    """`executable` is the veery to run, or None to take out what was put in."""

    def slash_commands(
        self, plan: Plan, settings: Settings, project: str | None, executable: str | None
    ) -> None: ...

    def warning_hook(
        self, plan: Plan, settings: Settings, project: str | None, executable: str | None
    ) -> None: ...

    def file_to_edit(self, payload: Json) -> str:
        """The absolute path that the hook's payload is about, or nothing."""

    def warning_reply(self, text: str) -> Json:
        """It must neither block the edit nor approve it."""


def slash_commands() -> SlashCommands:
    return role(PROGRAM, "slash_commands")
