"""Each agent's usage as it was last counted, so that a scan need not open the history's index."""

import time
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from veery.model.usage import Quota, Usage
from veery.store.format import Format
from veery.system import files

UNSETTLED = "?"  # a stamp that no files have
_TODAY_LASTS_S = 120.0


class Count(NamedTuple):
    at: float
    transcript: str  # the agent's, at that time
    signs: tuple[str, ...]  # as in a `Family`
    stamp: str  # of those
    usage: Usage

    def holds_for(self, transcript: str) -> bool:
        return self.transcript == transcript and self.stamp == _stamp(self.signs)


class Today(NamedTuple):
    read_at: float = 0.0  # all logs, and not just those of the agents at hand
    ends_at: float = 0.0
    cost_usd: float = 0.0

    def is_recent(self, now: float) -> bool:
        return 0 <= now - self.read_at < _TODAY_LASTS_S and now < self.ends_at


class Counts(NamedTuple):
    prices: str = ""  # those of the config at that time
    agents: Mapping[str, Count] = MappingProxyType({})  # by id
    quotas: tuple[Quota, ...] = ()
    today: Today = Today()  # only for a daily budget


FORMAT = Format("usage.v{version}.json", Counts, cached=True, limit=64 << 20)


def save(counts: Counts) -> None:
    """It can be made again, so nothing is kept of a damaged file."""
    files.write_atomic(FORMAT.path(), FORMAT.encode(counts))


def _stamp(signs: Sequence[str]) -> str:
    return ",".join(map(files.stamp, signs))


def settled_stamp(signs: Sequence[str], began: float) -> str:
    """UNSETTLED if something has changed since just before `began`."""
    found, times = _stamp(signs), (files.modified_at(sign) or 0 for sign in signs)
    since, until = began - files.SETTLED_S, time.time() + files.SETTLED_S
    return UNSETTLED if any(since < at < until for at in times) else found
