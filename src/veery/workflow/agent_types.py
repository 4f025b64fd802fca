"""Which agent types a script may name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from veery.agents.protocols.extensions import extensions
from veery.config.keys.workflow import AGENT_TYPES
from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.model.events import Event, Kind
from veery.store import cursors, documents, spool
from veery.system import paths
from veery.workflow.view import plain_name

VERSION = 1
CURSOR = "workflow"
_MOST = 500


def is_known(name: str, folders: list[str], settings: Settings) -> bool:
    def among(names: Iterable[str]) -> bool:
        return any(name.lower() in (known.lower(), plain_name(known).lower()) for known in names)

    return (
        among(settings.get(AGENT_TYPES))
        or among(_remembered().value or ())
        or any(each.knows_agent_type(name, folders, settings) for each in extensions().values())
        or among(_types_in(_events_on_their_way(settings)))
    )


def remember(events: Iterable[Event]) -> None:
    """Only for the holder of the cursor."""
    if types := list(dict.fromkeys(_types_in(events))):
        known, writable = _remembered()
        if writable and (fresh := [name for name in types if name not in (known or ())]):
            documents.save(_path(), VERSION, {"types": [*(known or ()), *fresh][-_MOST:]})


def _path() -> str:
    return paths.state("workflow", "agent-types.json")


def _remembered() -> documents.Loaded[list[str]]:
    return documents.load_lenient(
        _path(), VERSION, lambda stored: list(map(str, stored["types"])), lambda _: None
    )


def _types_in(events: Iterable[Event]) -> Iterator[str]:
    """A tool call that names a type proves nothing: it may fail for that very reason."""
    ran = (Kind.SUBAGENT_START, Kind.SUBAGENT_STOP)
    return (event.subagent_type for event in events if event.kind in ran and event.subagent_type)


def _events_on_their_way(settings: Settings) -> Iterator[Event]:
    """Read in place, since folding them could mean waiting for a lock."""
    from veery.agents.protocols.reader import readers

    known = readers(settings)
    for entry in spool.entries():
        with suppress(OSError, ValueError, KeyError, VeeryError):
            yield known[entry.program].event(spool.read(entry).payload)
    yield from cursors.unread(CURSOR)
