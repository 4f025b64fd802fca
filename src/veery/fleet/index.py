"""Finds the agents that a name or id can mean without scanning the fleet.

Each whole scan leaves an index of its agents. It only says where to look: the agents are read
afresh, and the index is not used once another agent may have come by the name.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from veery.agents import PROGRAMS
from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.model.agent import Agent, Fleet, Place
from veery.model.errors import MALFORMED, VeeryError
from veery.model.loose import Json
from veery.model.process import ProcessId
from veery.model.states import State
from veery.model.worker import WorkerInfo
from veery.store import identities
from veery.store.format import Format
from veery.system import files, paths
from veery.system.processes import Processes

_FORMAT = Format("cache/index.v{version}.json", Json)  # not a record: most rows are never decoded
_RENEWED_AFTER_S = 60


def _row(agent: Agent) -> list[Any]:
    words = [agent.name, f"{agent.project}/{agent.name}", agent.id, agent.session_id]
    where = [agent.process and list(agent.process), agent.tmux and list(agent.tmux), agent.presence]
    kind = [agent.program, bool(agent.worker), agent.standalone]
    return [words, agent.worktree, agent.transcript, bool(agent.subagents), *where, *kind]


def _agent(row: list[Any]) -> Agent:
    (name, _, id, session), _, _, _, process, place, presence, program, is_worker, standalone = row
    return Agent(id, name, program, State.UNKNOWN, 0, session_id=session)._replace(
        process=process and ProcessId(*process),
        tmux=place and Place(*place),
        presence=presence,
        worker=WorkerInfo() if is_worker else None,
        standalone=standalone,
    )


def save(fleet: Fleet, began_at: float, settings: Settings) -> None:
    rows = sorted(map(_row, fleet.agents), key=lambda row: row[0])
    folders = {os.path.dirname(agent.presence) for agent in fleet.agents if agent.presence}
    folders |= {*readers(settings)[PROGRAMS[0]].watched(settings)}
    index = {"at": began_at - files.CLOCK_TICK_S, "folders": sorted(folders), "rows": rows}
    with suppress(OSError, VeeryError):
        with suppress(*MALFORMED):
            old = _FORMAT.load() or {}
            is_same = old | {"at": index["at"]} == index and _rewritten_files(old) == set()
            if is_same and 0 < began_at - old["at"] < _RENEWED_AFTER_S:
                return
        _FORMAT.save(index)


def find(targets: Sequence[str], settings: Settings, *, neighbours: bool) -> list[Agent] | None:
    """The agents that these whole names or ids can mean, with just the fields to reread them.

    `neighbours` adds those in the same worktrees that may have subagents. None means that only a
    whole scan can tell.
    """
    with suppress(OSError, *MALFORMED):
        index = _FORMAT.load() or {}
        rows = [row for row in index["rows"] if any(target in row[0] for target in targets)]
        if index["at"] > time.time():  # the clock has been set back
            return None
        if not set(targets) <= {word for row in rows for word in row[0]}:
            return None
        agents = [_agent(row) for row in rows]
        if _has_namesake(agents, index, settings):
            return None
        worktrees = {row[1] for row in rows} if neighbours else set()
        near = (row for row in index["rows"] if row[1] in worktrees and row not in rows)
        return agents + [_agent(r) for r in near if r[3] or _is_newer(r[2], index, otherwise=True)]
    return None


def _is_newer(path: str, index: Json, *, otherwise: bool = False) -> bool:
    modified_at = files.modified_at(path)
    return otherwise if modified_at is None else modified_at >= index["at"]


def _rewritten_files(index: Json) -> set[str] | None:
    """The known presence files that have been written since. None if an agent may have come."""
    listed = (f"{folder}/{name}" for folder in index["folders"] for name in files.names_in(folder))
    others = (paths.state("workers"), paths.state("status"), identities.FORMAT.path())
    newer = {path for path in (*listed, *others) if _is_newer(path, index)}
    return newer if newer <= {row[6] for row in index["rows"]} else None


def _has_namesake(agents: list[Agent], index: Json, settings: Settings) -> bool:
    """Whether another may have such a name by now: by its presence file, or by an argument."""
    if (rewritten := _rewritten_files(index)) is None:
        return True
    names = {agent.name for agent in agents}
    words = {*names, *(agent.session_id for agent in agents if agent.session_id)}
    quoted = {json.dumps(word, ensure_ascii=on).encode() for word in words for on in (True, False)}
    for path in rewritten - {agent.presence for agent in agents}:
        if any(map(files.read_bytes(path).__contains__, quoted)):
            return True
    processes, reader = Processes(), readers(settings)[PROGRAMS[0]]
    new = set(processes.system.pids()) - {row[4][0] for row in index["rows"] if row[4]}
    named = (pid for pid in new if names & {w.rpartition("=")[2] for w in processes.argv(pid)})
    return any(reader.is_program(p, processes) for p in map(processes.get, named) if p)
