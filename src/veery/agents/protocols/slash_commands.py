"""How veery adds slash commands to a program, and a hook that answers it."""

from typing import Protocol

from veery.agents import role
from veery.config.settings import Settings
from veery.model.loose import Json
from veery.store.plan import Plan

PROGRAM = "claude"
WARNING_COMMAND = "_overlap_warning"


class SlashCommands(Protocol):
    """Plans the commands and the hook. `executable` is the veery to run, or None to remove."""

    def commands(
        self, plan: Plan, settings: Settings, project: str | None, executable: str | None
    ) -> None: ...

    def warning_hook(
        self, plan: Plan, settings: Settings, project: str | None, executable: str | None
    ) -> None: ...

    def file_to_edit(self, payload: Json) -> str:
        """The absolute path that the hook's payload is about, or nothing."""

    def warning_reply(self, text: str) -> Json:
        """The hook's reply that carries the warning. It must neither block nor approve the edit."""


def slash_commands() -> SlashCommands:
    return role(PROGRAM, "slash_commands")
