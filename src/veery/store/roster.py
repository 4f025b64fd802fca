"""The last known self of each agent, so that one that leaves no trace can be shown as stopped."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from veery.model.agent import Place
from veery.model.loose import Json
from veery.model.process import ProcessId
from veery.store import documents
from veery.system import paths

VERSION = 1


class RosterEntry(NamedTuple):
    id: str
    program: str
    name: str
    pid: int | None
    process: ProcessId
    session_id: str
    task: str
    cwd: str
    transcript: str
    config_dir: str
    place: Place | None
    alive_at: float
    ended_at: float | None = None


def _parse_one(row: Json) -> RosterEntry:
    texts = ("id", "program", "name", "session_id", "task", "cwd", "transcript", "config_dir")
    pid, start, boot = row["process"]
    return RosterEntry(
        **{key: str(row[key]) for key in texts},
        pid=row["pid"] and int(row["pid"]),
        process=ProcessId(int(pid), float(start), str(boot)),
        place=row["place"] and Place(*map(str, row["place"])),
        alive_at=float(row["alive_at"]),
        ended_at=row["ended_at"] and float(row["ended_at"]),
    )


def _parse(stored: Json) -> dict[str, RosterEntry]:
    return {known.id: known for known in map(_parse_one, stored["agents"])}


def load(warn: Callable[[str], None]) -> documents.Loaded[dict[str, RosterEntry]]:
    return documents.load_lenient(paths.state("roster.json"), VERSION, _parse, warn)


def save(agents: Iterable[RosterEntry]) -> None:
    """Needs no lock: each writer has just seen the whole fleet."""
    rows = [known._asdict() for known in agents]
    documents.save(paths.state("roster.json"), VERSION, {"agents": rows})
