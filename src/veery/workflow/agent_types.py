"""Which agent types a script may name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from veery.agents.protocols.extensions import extensions
from veery.config.keys.workflow import AGENT_TYPES
from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.model.events import Event, Kind
from veery.store import journal, spool
from veery.store.format import Format
from veery.workflow.state import plain_name

CURSOR = "workflow"
_MAX_TYPES = 500


class _Seen(NamedTuple):
    types: tuple[str, ...]


_FORMAT = Format("workflow/agent-types.json", _Seen)


def is_known(name: str, folders: list[str], settings: Settings) -> bool:
    def among(names: Iterable[str]) -> bool:
        return any(name.lower() in (known.lower(), plain_name(known).lower()) for known in names)

    return (
        among(settings.get(AGENT_TYPES))
        or among(_remembered())
        or any(each.knows_agent_type(name, folders, settings) for each in extensions().values())
        or among(_types_in(_pending_events(settings)))
    )


def remember(events: Iterable[Event]) -> None:
    """Store the types of the subagents that ran. Only the holder of the cursor may."""
    if types := list(_types_in(events)):
        with suppress(VeeryError):
            _FORMAT.save(_Seen(tuple(dict.fromkeys([*_remembered(), *types]))[-_MAX_TYPES:]))


def _remembered() -> tuple[str, ...]:
    return (_FORMAT.load() or _Seen(())).types


def _types_in(events: Iterable[Event]) -> Iterator[str]:
    """A tool call that names a type proves nothing: it may fail for that very reason."""
    ran = (Kind.SUBAGENT_START, Kind.SUBAGENT_STOP)
    return (event.subagent_type for event in events if event.kind in ran and event.subagent_type)


def _pending_events(settings: Settings) -> Iterator[Event]:
    """The events not yet taken in. The spool is read in place, so as not to wait for a lock."""
    from veery.agents.protocols.reader import readers

    known = readers(settings)
    for entry in spool.entries():
        with suppress(OSError, ValueError, KeyError, VeeryError):
            yield from filter(None, [known[entry.program].event(spool.read(entry).payload)])
    yield from journal.unread(CURSOR)
