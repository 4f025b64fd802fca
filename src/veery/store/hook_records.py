"""One file for each process that has fired a hook."""

from collections.abc import Container, Iterable

from veery.model.errors import Warn
from veery.model.events import HookRecord
from veery.store.format import Format

FORMAT = Format("agents/{key}.json", HookRecord, lock="fold", cached=True)


def load(
    warn: Warn, agent_ids: Iterable[str] | None = None, but: Container[str] = ()
) -> dict[str, HookRecord]:
    """The records by agent id: all of them, or those with these ids."""
    return {id: each for id, each in FORMAT.load_all(warn, agent_ids, but).items() if each.events}
