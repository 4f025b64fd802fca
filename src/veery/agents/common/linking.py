"""Guesses which conversation each agent holds, where nothing says so. Pure."""

from collections.abc import Iterable
from typing import NamedTuple

from veery.agents.common.logs import Log
from veery.model.states import State
from veery.model.text import letters

_BUSY = (State.RUNNING, State.WAITING)
_SAMPLE = 24  # letters from either end of a passage


class Seeker(NamedTuple):
    """An agent whose conversation is not known."""

    pid: int
    started_at: float
    screen: str | None
    shown: State | None  # by its title or screen
    candidates: list[tuple[Log, bool]]  # each with whether the agent's title names it


def guess(seekers: Iterable[Seeker]) -> dict[int, Log]:
    """By pid. The best fits go first, and no conversation is given out twice."""
    fits = []
    for seeker in seekers:
        screen = letters(seeker.screen or "")
        fits += [
            (_fit(seeker, screen, log, named), seeker.pid, log) for log, named in seeker.candidates
        ]
    chosen: dict[int, Log] = {}
    taken = set()
    for _, pid, log in sorted(fits, key=lambda fit: fit[0], reverse=True):
        if pid not in chosen and log.session_id not in taken:
            chosen[pid] = log
            taken.add(log.session_id)
    return chosen


def _fit(seeker: Seeker, screen: str, log: Log, named: bool) -> tuple[int, bool, float]:
    said = log.claim if log.claim and log.claim.at >= seeker.started_at else None
    busy = said is not None and said.state in _BUSY
    points = 4 * named + 2 * (seeker.shown is not None and busy == (seeker.shown in _BUSY))
    if screen and (words := list(filter(None, map(letters, log.last_words)))):
        visible = [text[:_SAMPLE] in screen or text[-_SAMPLE:] in screen for text in words]
        points += 1 + sum(visible) if any(visible) else -1
    # Among equals: one that has had a turn since the agent started, and was opened soonest after.
    return points, said is not None, -abs(log.opened_at - seeker.started_at)
