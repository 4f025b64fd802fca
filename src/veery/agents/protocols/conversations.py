"""How veery reads all the conversations that a program has kept, a piece at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from veery.config.settings import Settings
from veery.model.usage import Quota


class Request(NamedTuple):
    """One call of a model. A log may have it many times, and so may other logs."""

    id: str
    at: float
    model: str
    input: int  # without the cache's tokens
    output: int  # with reasoning
    cache_read: int = 0
    cache_write: int = 0
    hour_write: int = 0  # the part of `cache_write` that is kept for an hour, and costs more
    speed: str = ""  # if not the usual one
    branch: str = ""  # if not the conversation's
    attempt: str = ""  # two requests with one id differ only if each has an attempt of its own
    is_copy: bool = False  # of one that another conversation has made
    own_cost: float | None = None

    @property
    def prompt_tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write


class OwnCost(NamedTuple):
    """The program's running figure for a conversation and its subagents."""

    usd: float
    since: float  # from when it has surely been kept without a gap
    at: float


class Context(NamedTuple):
    at: float = 0.0
    tokens: int | None = None
    model: str = ""
    window: int = 0


class Cursor(NamedTuple):
    position: int = 0
    memo: str = ""  # what the program's reader must remember of all before


class Excerpt(NamedTuple):
    """What a stretch of a log adds. A field is empty if the stretch does not say.

    A subagent's log has only its requests, under the id of the conversation that it works for.
    """

    cursor: Cursor  # from which to read on
    session_id: str = ""
    cwd: str = ""
    branch: str = ""
    title: str = ""
    prompt: str = ""  # the first in the stretch
    texts: tuple[str, ...] = ()  # prompts and replies
    at: float = 0.0  # of the last text
    requests: Sequence[Request] = ()
    own_cost: OwnCost | None = None
    context: Context = Context()
    quotas: Sequence[Quota] = ()


class Family(NamedTuple):
    """The logs of one conversation and of its subagents."""

    folder: str
    logs: list[tuple[str, str]]  # as from `logs`; the conversation's own comes first
    signs: list[str]  # paths, one of which changes when a log is added or written to


class Conversations(Protocol):
    """Every search imports this role for every program, so it imports its parsers late."""

    def folders(self, settings: Settings) -> list[str]:
        """Where the program keeps its files, by this environment and the settings."""

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each log's transcript, and a stamp that changes when it does. Raises OSError."""

    def family(self, transcript: str) -> Family:
        """Raises OSError."""

    def read(self, transcript: str, cursor: Cursor, *, texts: bool) -> Iterator[Excerpt]:
        """The log from there on. Without `texts` it may leave out all that was said, and titles.

        Raises OSError.
        """

    def fingerprint(self, transcript: str, position: int) -> str:
        """Stays the same for as long as what is before `position` has not been rewritten."""
