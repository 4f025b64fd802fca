"""Which agents send no notifications."""

from collections.abc import Callable

from veery.model.errors import VeeryError
from veery.store import documents
from veery.system import files, paths

VERSION = 1
EVERYONE = "*"
_MOST = 1000


def _load(warn: Callable[[str], None]) -> documents.Loaded[list[str]]:
    path = paths.state("muted.json")
    return documents.load_lenient(path, VERSION, lambda d: [str(id) for id in d["agents"]], warn)


def load(warn: Callable[[str], None]) -> list[str]:
    """Agent ids, `HOST:NAME` for those on other machines, or EVERYONE."""
    return _load(warn).value or []


def change(agent_id: str, *, muted: bool) -> None:
    """To unmute EVERYONE is to unmute each agent as well."""
    with files.lock(paths.state("locks", "muted")):
        problems: list[str] = []
        before, writable = _load(problems.append)
        if not writable:
            raise VeeryError(problems[0])
        others = [id for id in before or [] if id != agent_id]
        after = [*others, agent_id] if muted else [] if agent_id == EVERYONE else others
        documents.save(paths.state("muted.json"), VERSION, {"agents": after[-_MOST:]})
