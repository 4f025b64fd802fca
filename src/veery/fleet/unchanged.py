"""Spares a command from reading those agents of a large fleet again whose evidence is as it was.

A reader names all the files that an observation was drawn from. It holds for as long as none of
them has changed, and its process lives as before and has no new child. The agent that was made of
it is kept too, so only those observations are kept whose verdict time alone cannot change.
"""

import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import veery
from veery.agents import PROGRAMS
from veery.agents.protocols.reader import readers
from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.events import HookRecord
from veery.model.evidence import Life, Observation
from veery.model.process import Process
from veery.store import hook_records
from veery.system import files, paths
from veery.system.processes import Processes

WORTH_IT_FROM = 30  # agents
_REWRITTEN_FROM = 0.05  # the share of the agents that are new to it


class _Entry(NamedTuple):
    found: Observation
    agent: Agent
    record: HookRecord | None  # without its events
    sources: tuple[str, ...]
    times: tuple[int, ...]  # of those files
    children: set[int] | None  # their pids, if they matter


def _changed_at(path: str) -> int:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return 0


class Unchanged:
    """`observations` and `records` are those that need not be read, by pid and by agent id."""

    def __init__(
        self, settings: Settings, processes: Processes, news: Mapping[str, object]
    ) -> None:
        """The agents in `news` have hook events that may not be on disk."""
        self._path, self._began = paths.state("cache", "unchanged.v1.pickle"), time.time()
        self._processes, self._news, self._changed_at = processes, news, cache(_changed_at)
        own = processes.get(os.getpid())
        self._key = (
            files.stamp(veery.__file__),
            readers(settings)[PROGRAMS[0]].watched(settings),
            own and round(own.started_at - own.id.start),  # which setting the clock moves
        )
        self._entries = [entry for entry in self._load() if self._holds(entry)]
        self.observations = {e.found.process.pid: e.found for e in self._entries if e.found.process}
        self.records = {e.record.agent_id: e.record for e in self._entries if e.record}
        self._agents = {id(entry.found): entry.agent for entry in self._entries}

    def agent_of(self, found: Observation) -> Agent | None:
        """None unless the reader has passed on that very observation."""
        return self._agents.get(id(found))

    def _load(self) -> list[_Entry]:
        if os.path.exists(self._path):
            import pickle

            with suppress(Exception):  # whatever a damaged file raises
                key, entries = pickle.loads(files.read_bytes(self._path, 64 << 20))
                return list(entries) if key == self._key else []
        return []

    def _holds(self, entry: _Entry) -> bool:
        found, _, _, sources, times, children = entry
        process = found.process and self._processes.find(found.process.id)
        return (
            process is not None
            and process.suspended == (found.life is Life.SUSPENDED)
            and found.id not in self._news
            and tuple(map(self._changed_at, sources)) == times
            and (children is None or children >= {c.pid for c in self._children(found)})
        )

    def _children(self, found: Observation) -> list[Process]:
        return self._processes.children(found.process.pid) if found.process else []

    def keep(self, context: ScanContext, make: Callable[[Observation, float], Agent]) -> None:
        """`make` gives the agent of an observation at a time."""
        total = len(self._entries) + len(context.drawn_from)
        if total < WORTH_IT_FROM or len(context.drawn_from) < _REWRITTEN_FROM * total:
            return
        import pickle

        records, entries = {each.agent_id: each for each in context.records}, list[_Entry]()
        for found, named, minds_children in context.drawn_from:
            sources = (*named, hook_records.FORMAT.path(found.id))
            times = tuple(map(_changed_at, sources))
            children = self._children(found) if minds_children else []
            newest = max([max(times) / 1e9, *(child.started_at + 1 for child in children)])
            is_settled = newest < self._began - files.SETTLED_S and found.id not in self._news
            if is_settled and (agent := make(found, context.now)) == make(found, math.inf):
                self._agents[id(found)] = agent
                record = records[found.id]._replace(events=()) if found.id in records else None
                pids = {each.pid for each in children} if minds_children else None
                agent = agent._replace(unknown_fields={})  # its default cannot be pickled
                entries.append(_Entry(found, agent, record, sources, times, pids))
        with suppress(OSError):
            files.write_atomic(self._path, pickle.dumps((self._key, self._entries + entries)))
