"""Remembers agents, so that those which have stopped are listed for a while."""

from collections.abc import Sequence
from contextlib import suppress

from veery.agents.protocols.scan_context import ScanContext
from veery.model.agent import Agent
from veery.model.codec import convert
from veery.model.errors import VeeryError
from veery.model.evidence import Life
from veery.model.states import State
from veery.store import hook_records, roster
from veery.store.roster import RosterEntry
from veery.system import files

LISTED_FOR_S = 3600.0
_MAX_LISTED = 200
_REFRESH_S = 60.0  # how stale `alive_at` may get, and so how far off the time of an exit can be
_LOCK_TIMEOUT_S = 0.2
_GONE = "The process is gone."


def with_stopped(agents: Sequence[Agent], context: ScanContext) -> list[Agent]:
    """The live agents, and those that stopped within the last hour."""
    before = roster.load(context.warn)
    live = (agent for agent in agents if agent.process and agent.life is not Life.DEAD)
    after = {agent.id: _roster_entry(agent, before.get(agent.id), context.now) for agent in live}
    found = {agent.id: agent for agent in agents}
    for id in before.keys() - after.keys():
        known = before[id]
        if id in found and found[id].state is State.WAITING:
            continue  # a background job, which stays blocked without its process
        if context.processes.find(known.process):
            after[id] = known
            if id not in found and known.place and known.place.socket in context.unanswered:
                rule = "The process lives, and its tmux server does not answer."
                found[id] = _agent(known, State.UNKNOWN, known.alive_at, Life.ALIVE, rule)
            continue
        ended_at = known.ended_at or _likely_end(known, found.get(id), context.now)
        after[id] = known._replace(ended_at=ended_at)
        gone = _agent(known, State.STOPPED, ended_at, Life.DEAD, _GONE)
        found[id] = gone._replace(claims=found[id].claims) if id in found else gone
    dead = sorted((a for a in found.values() if a.life is Life.DEAD), key=lambda a: -a.since)
    recent = {a.id for a in dead[:_MAX_LISTED] if context.now - a.since <= LISTED_FOR_S}
    old = {agent.id for agent in dead} - recent
    after = {id: known for id, known in after.items() if id not in old}
    with suppress(OSError, VeeryError):  # a reader works without a state folder, too
        if after != before:
            roster.change(before, after, _LOCK_TIMEOUT_S)
        recorded = {record.agent_id for record in context.records}
        for id in (old & recorded) | _orphans(found, context):
            hook_records.FORMAT.remove(id)
    return [agent for agent in found.values() if agent.id not in old]


def just_ended(agent: Agent, now: float) -> Agent:
    """The entry for an agent that lived a moment ago."""
    return _agent(_roster_entry(agent, None, now), State.STOPPED, now, Life.DEAD, _GONE)


def _orphans(found: dict[str, Agent], context: ScanContext) -> set[str]:
    """Old records that no agent is drawn from, such as a daemon's of a closed conversation."""
    held = {agent.session_id for agent in found.values()}
    return {
        record.agent_id
        for record in context.records
        if record.agent_id not in found and context.now - record.events[-1].at > LISTED_FOR_S
        if record.events[-1].session_id not in held
        if not (record.process and context.processes.find(record.process))
    }


def _roster_entry(agent: Agent, before: RosterEntry | None, now: float) -> RosterEntry:
    alive_at = before.alive_at if before and 0 <= now - before.alive_at < _REFRESH_S else now
    return convert(RosterEntry, agent, place=agent.tmux, alive_at=alive_at, ended_at=None)


def _likely_end(known: RosterEntry, traces: Agent | None, now: float) -> float:
    written_at = files.modified_at(known.transcript) or 0
    return min(now, max(known.alive_at + _REFRESH_S, written_at, traces.since if traces else 0))


def _agent(known: RosterEntry, state: State, since: float, life: Life, rule: str) -> Agent:
    agent = convert(Agent, known, state=state, since=since, life=life, rule=rule)
    return agent._replace(certain=life is Life.DEAD, last_activity_at=since, tmux=known.place)
