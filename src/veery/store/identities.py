"""The names that the user has given to agents, and the ids that background jobs have taken over."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from veery.model.errors import Warn
from veery.store.format import Format

_MAX_ENTRIES = 2000


class Identities(NamedTuple):
    names: Mapping[str, str] = MappingProxyType({})  # by id. A worker's is in its own record.
    moved: Mapping[str, str] = MappingProxyType({})  # by a job's own id, the one that it goes by


FORMAT = Format("identities.json", Identities, lock="identities", cached=True)


def load(warn: Warn) -> Identities:
    return FORMAT.load(warn=warn) or Identities()


def add(news: Identities, timeout_s: float = 10) -> None:
    def changed(before: Identities | None) -> Identities:
        both = ({**old, **new} for old, new in zip(before or Identities(), news, strict=True))
        return Identities(*(dict(list(each.items())[-_MAX_ENTRIES:]) for each in both))

    FORMAT.update(changed, timeout_s=timeout_s)
