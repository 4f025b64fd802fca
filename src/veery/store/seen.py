"""When the user last looked at each agent."""

from contextlib import suppress
from typing import NamedTuple

from veery.model.errors import VeeryError, Warn
from veery.store.format import Format

_MAX_AGENTS = 2000


class Seen(NamedTuple):
    first_run: float  # what ended before veery first ran counts as seen
    agents: dict[str, float]

    def at(self, agent_id: str) -> float:
        return self.agents.get(agent_id, self.first_run)


_FORMAT = Format("seen.json", Seen, lock="seen")


def load(now: float, warn: Warn) -> Seen:
    if (seen := _FORMAT.load(warn=warn)) is None:
        with suppress(OSError, VeeryError):  # a reader works without a state folder, too
            return mark({}, now)
    return seen or Seen(now, {})


def mark(seen_at: dict[str, float], now: float) -> Seen:
    def changed(before: Seen | None) -> Seen:
        first_run, agents = before or Seen(now, {})
        newest = sorted((agents | seen_at).items(), key=lambda item: item[1])
        return Seen(first_run, dict(newest[-_MAX_AGENTS:]))

    return _FORMAT.update(changed, timeout_s=2)
