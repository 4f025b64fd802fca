"""How veery reads all the conversations that a program has kept, a piece at a time."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from veery.config.settings import Settings


class Excerpt(NamedTuple):
    """What a stretch of a conversation's log adds. A field is empty if the stretch does not say."""

    position: int  # from which to read on
    texts: tuple[str, ...] = ()  # prompts and replies
    session_id: str = ""
    title: str = ""
    prompt: str = ""  # the first in the stretch
    cwd: str = ""
    branch: str = ""
    at: float = 0.0  # of the last text


class Conversations(Protocol):
    """Every search imports this role for every program, so it imports its parsers late."""

    def folders(self, settings: Settings) -> list[str]:
        """Where the program keeps its files, by this environment and the settings."""

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each conversation's transcript, and a stamp that changes when it does. Raises OSError."""

    def read(self, transcript: str, position: int) -> Iterator[Excerpt]:
        """The log from `position` on, which at first is 0. Raises OSError."""

    def fingerprint(self, transcript: str, position: int) -> str:
        """Stays the same for as long as what is before `position` has not been rewritten."""
