"""What was last known of each agent, so that one that leaves no trace can be shown as stopped."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from veery.model.agent import Place
from veery.model.errors import Warn
from veery.model.process import ProcessId
from veery.store.format import Format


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
    ended_at: float | None
    window: str = ""  # its name
    server: str = ""  # as a pane has it
    options: tuple[str, ...] | None = None  # of its command line; None until they have been read
    headless: bool = False
    lost: bool = False


class Roster(NamedTuple):
    agents: tuple[RosterEntry, ...]


_FORMAT = Format("roster.json", Roster, lock="roster", cached=True)


def load(warn: Warn) -> dict[str, RosterEntry]:
    return _by_id(_FORMAT.load(warn=warn))


def _by_id(roster: Roster | None) -> dict[str, RosterEntry]:
    return {entry.id: entry for entry in roster.agents} if roster else {}


def change(before: Collection[str], after: Mapping[str, RosterEntry], timeout_s: float) -> None:
    """Replace the entries with the ids `before`. What others added or removed since stays so."""

    def changed(stored: Roster | None) -> Roster:
        present = _by_id(stored)
        added = {id: entry for id, entry in present.items() if id not in before}
        kept = {id: entry for id, entry in after.items() if id in present or id not in before}
        return Roster(tuple((added | kept).values()))

    _FORMAT.update(changed, timeout_s=timeout_s)
