"""Each agent's usage as it was last counted, so that a scan need not open the history's index."""

import time

from veery.model.agent import Agent
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files

# `agents` has a `Row` by id, and `quotas` the fields of each `Quota`. `today` has when all logs
# were last read, the day's end and its cost. `prices` has those of the config at that time.
FORMAT = Format("usage.v{version}.json", Json, cached=True, limit=64 << 20)
# When it was counted, its transcript, its `Family.signs`, their stamp, and the fields of `Usage`.
Row = tuple[float, str, list[str], str, list[object]]
_TICK_S = 0.05  # a folder can change twice within one tick of the clock that stamps it
_TODAY_LASTS_S = 120.0


def stamp(signs: list[str]) -> str:
    return ",".join(map(files.stamp, signs))


def settled_stamp(signs: list[str], began: float) -> str:
    """No stamp will equal it if something has changed since just before `began`."""
    found, times = stamp(signs), (files.modified_at(sign) or 0 for sign in signs)
    return "?" if any(began - _TICK_S < at < time.time() + _TICK_S for at in times) else found


def is_current(row: Row | None, agent: Agent) -> bool:
    return row is not None and row[1] == agent.transcript and row[3] == stamp(row[2])


def has_today(counted: Json, now: float) -> bool:
    """Whether the day's cost has all logs in it that are not those of the agents at hand."""
    read_at, ends_at, _ = counted.get("today") or (0, 0, 0)
    return bool(0 <= now - read_at < _TODAY_LASTS_S and now < ends_at)
