"""Writes down each change of phase, for the timeline."""

import time
from contextlib import suppress

from veery.fleet.turn_rules import works_until_exit
from veery.model.agent import Agent
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line
from veery.model.wording import limit_text
from veery.store import timeline as store
from veery.store.timeline import UNOBSERVED, Entry
from veery.watcher.task import Task, Update

SAME_EVENT_S = 1.0  # by which the sources differ on when a turn has ended
_OTHERWISE = {State.RUNNING: "working", State.IDLE: "idle", State.ERROR: "idle"}


def phase(agent: Agent) -> str:
    """A finished or failed turn waits for you until you have seen it, and is idle after that."""
    if limit_text(agent):
        return "limited"
    if agent.attention:
        return agent.attention.value
    return "queued" if agent.is_queued else _OTHERWISE.get(agent.state, agent.state.value)


def entry_of(agent: Agent) -> Entry:
    """The agent as it is. The words of a reply are not kept."""
    event, note = "", ""
    if agent.state is State.ERROR or agent.is_lost:
        event = "limited" if agent.limit else "failed"
        note = "lost" if agent.is_lost else one_line(agent.detail, TASK_LENGTH)
    elif agent.reason is Reason.DONE or (
        agent.has_ended and agent.worker and agent.worker.exit_code == 0 and works_until_exit(agent)
    ):
        event = "finished"
    return Entry(agent.id, agent.since, phase(agent), agent.name, agent.project, event, note)


class Timeline(Task):
    def __init__(self) -> None:
        self._last: dict[str, Entry] = {}

    def run(self, update: Update) -> float | None:
        before, self._last, new, now = self._last, {}, [], update.fleet.now
        for agent in update.fleet.agents:
            last, entry = before.get(agent.id), entry_of(agent)
            is_news = last and entry.event and entry.at > last.at + SAME_EVENT_S  # a short turn
            if last is None or last.phase != entry.phase or is_news:
                # Being seen changes the phase, and not the time that the state began.
                last = (
                    entry
                    if last is None or agent.since > last.at
                    else entry._replace(at=now, event="", note="")
                )
                new.append(last)
            self._last[agent.id] = last
        gone = (e for id, e in before.items() if id not in self._last and e.phase != "stopped")
        store.append([*new, *(Entry(each.agent_id, now, "stopped") for each in gone)])
        return None

    def finish(self, *, replaced: bool) -> None:
        with suppress(OSError):
            if not replaced:
                live = (id for id, entry in self._last.items() if entry.phase != "stopped")
                store.append(Entry(id, time.time(), UNOBSERVED) for id in live)
