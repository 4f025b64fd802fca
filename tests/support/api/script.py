"""What a model is to answer, in words that fit every API."""

import itertools
import threading
from dataclasses import dataclass, replace
from typing import NamedTuple

_serial = itertools.count(1)


def fresh_id(prefix):
    return f"{prefix}_{next(_serial):020}"


class Hold:
    """A point at which a reply stalls until the test lets it go."""

    def __init__(self):
        self._arrived = threading.Event()
        self._released = threading.Event()

    def arrived(self):
        return self._arrived.is_set()

    def release(self):
        self._released.set()

    def stall(self):
        self._arrived.set()
        self._released.wait()


class ToolCall(NamedTuple):
    name: str
    arguments: dict


class Failure(NamedTuple):
    status: int
    message: str
    retry_after: int | None
    resets_at: int | None = None  # of a subscription's usage limit


class Tokens(NamedTuple):
    """What a request is billed. `input` is without what comes from the cache, or goes into it."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0  # only the Messages API counts these


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    failure: Failure | None = None
    before: Hold | None = None  # nothing has been sent: the agent is thinking
    within: Hold | None = None  # the content has been sent, but not the end of the reply
    tokens: Tokens | None = None  # by default, others for each request

    def held(self, before=None, within=None):
        return replace(self, before=before, within=within)

    def billed(self, *tokens):
        return replace(self, tokens=Tokens(*tokens))

    def __add__(self, other):
        """One reply with the content of both, such as two tool calls at once."""
        return replace(self, text=self.text + other.text, calls=self.calls + other.calls)


class Request(NamedTuple):
    """One call of the API. A dialect fills it in."""

    path: str
    body: dict
    said: str  # all that the user's side has put into the conversation, tool results included
    is_turn: bool  # false for what a program asks on the side, such as a title


def say(text="Finished."):
    return Reply(text=text)


def tool(name, /, **arguments):
    return Reply(calls=(ToolCall(name, arguments),))


def limit(resets_at):
    """A subscription's five hours are used up."""
    return Reply(failure=Failure(429, "The usage limit has been reached", None, int(resets_at)))


def fail(status=400, message="The script says no.", retry_after=None):
    """An HTTP error. As a script's last reply, it answers every further try as well."""
    return Reply(failure=Failure(status, message, retry_after))
