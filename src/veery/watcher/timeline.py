"""Writes down each change of phase, for the timeline."""

import time
from contextlib import suppress

from veery.model.agent import Agent
from veery.model.states import State
from veery.store import timeline as store
from veery.store.timeline import UNOBSERVED, Entry
from veery.watcher.task import Task, Update

_OTHERWISE = {State.RUNNING: "working", State.IDLE: "idle", State.ERROR: "idle"}


def phase(agent: Agent) -> str:
    """A finished or failed turn waits for you until you have seen it, and is idle after that."""
    if agent.attention:
        return agent.attention.value
    return _OTHERWISE.get(agent.state, agent.state.value)


class Timeline(Task):
    def __init__(self) -> None:
        self._last: dict[str, Entry] = {}

    def run(self, update: Update) -> float | None:
        before, self._last, new = self._last, {}, []
        for agent in update.fleet.agents:
            entry = before.get(agent.id)
            if entry is None or entry.phase != phase(agent):
                # Being seen changes the phase, and not the time that the state began.
                at = agent.since if entry is None or agent.since > entry.at else update.fleet.now
                new.append(entry := Entry(agent.id, at, phase(agent)))
            self._last[agent.id] = entry
        store.append(new)
        return None

    def finish(self, *, replaced: bool) -> None:
        with suppress(OSError):
            if not replaced:
                live = (id for id, entry in self._last.items() if entry.phase != "stopped")
                store.append(Entry(id, time.time(), UNOBSERVED) for id in live)
