"""Which agents send no notifications."""

from collections.abc import Callable

from veery.model.loose import Json
from veery.store import documents
from veery.system import files, paths

VERSION = 1
EVERYONE = "*"
_MOST = 1000


def _path() -> str:
    return paths.state("muted.json")


def _parse(stored: Json) -> list[str]:
    return [str(id) for id in stored["agents"]]


def load(warn: Callable[[str], None]) -> list[str]:
    """Agent ids, `HOST:NAME` for those on other machines, or EVERYONE."""
    return documents.load_lenient(_path(), VERSION, _parse, warn).value or []


def change(agent_id: str, *, muted: bool) -> None:
    """To unmute EVERYONE is to unmute each agent as well."""
    with files.lock(paths.state("locks", "muted")):
        before = documents.load_to_change(_path(), VERSION, _parse)
        others = [id for id in before or [] if id != agent_id]
        after = [*others, agent_id] if muted else [] if agent_id == EVERYONE else others
        documents.save(_path(), VERSION, {"agents": after[-_MOST:]})
