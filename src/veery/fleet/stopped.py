"""Remembers agents, so that those which have stopped are listed for a while."""

from collections.abc import Sequence
from contextlib import suppress

from veery.agents.protocols.reader import readers
from veery.agents.protocols.scan_context import ScanContext
from veery.model.agent import Agent
from veery.model.codec import convert
from veery.model.errors import VeeryError
from veery.model.events import Kind
from veery.model.evidence import Life
from veery.model.states import State
from veery.store import hook_records, roster
from veery.store.roster import RosterEntry
from veery.system import files
from veery.system.tmux import Pane

LISTED_FOR_S = 3600.0
_LOST_FOR_S = 7 * 86400.0
_MAX_LISTED = 200
_REFRESH_S = 60.0  # how stale `alive_at` may get, and so how far off the time of an exit can be
_LOCK_TIMEOUT_S = 0.2
_QUITTING = ("prompt_input_exit", "logout")  # as the reason of a conversation's end
_GONE = "The process is gone."


def with_stopped(agents: Sequence[Agent], context: ScanContext) -> list[Agent]:
    """The live agents, and those that stopped within the last hour, or were lost within a week."""
    before = roster.load(context.warn)
    live = [agent for agent in agents if agent.process and agent.life is not Life.DEAD]
    panes = {(pane.socket, pane.id): pane for pane in context.panes}
    after = {a.id: _with_origin(a, before.get(a.id), panes, context) for a in live}
    held, servers = {agent.session_id for agent in live}, {pane.server for pane in context.panes}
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
        lost = known.lost if known.ended_at else _is_lost(known, servers, context)
        after[id] = known = known._replace(
            ended_at=ended_at, lost=lost and known.session_id not in held
        )
        gone = _agent(known, State.STOPPED, ended_at, Life.DEAD, _GONE)
        found[id] = gone._replace(claims=found[id].claims) if id in found else gone
    dead = sorted((a for a in found.values() if a.life is Life.DEAD), key=lambda a: -a.since)
    recent = {a.id for a in dead[:_MAX_LISTED] if context.now - a.since <= LISTED_FOR_S}
    recent |= {a.id for a in dead if a.lost and context.now - a.since <= _LOST_FOR_S}
    old = {agent.id for agent in dead} - recent
    after = {id: known for id, known in after.items() if id not in old}
    with suppress(OSError, VeeryError):  # a reader works without a state folder, too
        if after != before:
            roster.change(before, after, _LOCK_TIMEOUT_S)
        recorded = {record.agent_id for record in context.records}
        for id in (old & recorded) | _orphans(found, context):
            hook_records.FORMAT.remove(id)
    return [agent for agent in found.values() if agent.id not in old]


def _is_lost(known: RosterEntry, servers: set[str], context: ScanContext) -> bool:
    """Whether an agent that is first missed now has gone with its tmux server or the machine."""
    own = (record for record in context.records if record.agent_id == known.id)
    has_quit = any(
        e.kind is Kind.SESSION_END and e.reason in _QUITTING for r in own for e in r.events[-2:]
    )
    if has_quit or known.headless or not (known.session_id and known.transcript):
        return False
    if known.process.boot != context.processes.system.boot_id():
        return True
    is_asked = known.place is not None and known.place.socket not in context.unanswered
    return is_asked and known.server not in ("", *servers)


def _with_origin(
    agent: Agent,
    before: RosterEntry | None,
    panes: dict[tuple[str, str], Pane],
    context: ScanContext,
) -> RosterEntry:
    """With what it takes to start it again. A dying server's panes go before its agents do."""
    place, window, server, options = agent.tmux, "", "", None
    if before:
        place, window, server = place or before.place, before.window, before.server
        options = before.options
    if pane := agent.tmux and panes.get((agent.tmux.socket, agent.tmux.pane)):
        window, server = "" if pane.is_named_by_tmux else pane.own_window_name, pane.server
    if options is None and agent.process and (process := context.processes.find(agent.process)):
        reader = readers(context.settings).get(agent.program)
        options = tuple(reader.options(process, context.processes) if reader else ())
    is_recent = before and 0 <= context.now - before.alive_at < _REFRESH_S
    return convert(
        RosterEntry,
        agent,
        place=place,
        alive_at=before.alive_at if before and is_recent else context.now,
        ended_at=None,
        window=window,
        server=server,
        options=options,
        headless=agent.headless or bool(agent.job),
    )


def just_ended(agent: Agent, now: float) -> Agent:
    """The entry for an agent that lived a moment ago."""
    known = convert(RosterEntry, agent, place=agent.tmux, alive_at=now, ended_at=None)
    return _agent(known, State.STOPPED, now, Life.DEAD, _GONE)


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


def _likely_end(known: RosterEntry, traces: Agent | None, now: float) -> float:
    written_at = files.modified_at(known.transcript) or 0
    return min(now, max(known.alive_at + _REFRESH_S, written_at, traces.since if traces else 0))


def _agent(known: RosterEntry, state: State, since: float, life: Life, rule: str) -> Agent:
    agent = convert(Agent, known, state=state, since=since, life=life, rule=rule)
    return agent._replace(certain=life is Life.DEAD, last_activity_at=since, tmux=known.place)
