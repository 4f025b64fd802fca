"""How veery fills an agent program's status line."""

from collections.abc import Callable
from typing import Protocol

from veery.config.settings import Settings
from veery.model.loose import Json
from veery.store.plan import Plan


class StatusLine(Protocol):
    """Reads a status line's payload. On the hot path, its module must not import this one."""

    def facts(self, payload: Json) -> Json:
        """The payload's fields, in veery's words. Any of them can be empty or None.

        `session`, `folder`, `model`, `context` (percent), `window` (tokens), `cost` (dollars),
        `duration_s` (in which that was spent), `limits` (each with `kind`, `name`, `percent` and
        `resets_at`), `settings` (the files that can hold the command) and
        `margin` (the columns that the program keeps for itself).
        """

    def around_the_clock(self, payload: bytes) -> tuple[bytes, bytes]:
        """What is before and after the digits that change with each refresh."""

    def users_command(self) -> str:
        """The status line in the user's own settings, which a project's replaces."""


class StatusLineEntry(Protocol):
    """The place for a status line in one settings file."""

    path: str

    def command(self) -> str: ...
    def install(self, command: str, summary: str) -> None: ...
    def restore(self, command: str, summary: str) -> None:
        """Undo `install`. An empty command means that there was none."""


# Finds the entry in each settings file: those of a project, or with None the user's own.
FindEntries = Callable[[Plan, Settings, str | None], list[StatusLineEntry]]
