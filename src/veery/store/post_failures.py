"""The failure of the last post to each channel. A post that arrives removes it."""

from typing import NamedTuple

from veery.store.format import Format


class PostFailure(NamedTuple):
    at: float
    cause: str  # holds nothing of the address, the token or the server's words
    status: int | None = None  # if the server answered


FORMAT = Format("watcher.{key}.json", PostFailure)
