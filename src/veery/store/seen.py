"""When the user last looked at each agent."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.store import documents
from veery.system import files, paths

VERSION = 1
_MOST = 2000


class Seen(NamedTuple):
    first_run: float  # what ended before veery first ran counts as seen
    agents: dict[str, float]

    def at(self, agent_id: str) -> float:
        return self.agents.get(agent_id, self.first_run)


def path() -> str:
    return paths.state("seen.json")


def _parse(stored: Json) -> Seen:
    return Seen(float(stored["first_run"]), {k: float(v) for k, v in stored["agents"].items()})


def load(now: float, warn: Callable[[str], None]) -> Seen:
    seen, writable = documents.load_lenient(path(), VERSION, _parse, warn)
    if seen is None and writable:
        with suppress(OSError, VeeryError):  # a reader works without a state folder, too
            return mark({}, now)
    return seen or Seen(now, {})


def mark(looks: dict[str, float], now: float) -> Seen:
    with files.lock(paths.state("locks", "seen"), timeout=2):
        seen = documents.load_to_change(path(), VERSION, _parse)
        first_run, agents = seen or Seen(now, {})
        newest = sorted((agents | looks).items(), key=lambda item: item[1])
        seen = Seen(first_run, dict(newest[-_MOST:]))
        documents.save(path(), VERSION, seen._asdict())
    return seen
