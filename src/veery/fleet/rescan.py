"""Reads a few known agents again, at a cost that does not grow with the fleet.

That is possible for an agent that is `standalone`. Whatever else may have happened, such as a new
agent, is left to a whole scan.
"""

import time
from collections.abc import Collection, Sequence

from veery.agents.protocols.reader import programs_in_use, readers
from veery.agents.protocols.scan_context import ScanContext
from veery.config.keys.fleet import DEBUG
from veery.config.settings import Settings
from veery.fleet import attention, groups, stopped, workers
from veery.fleet.panes import Panes
from veery.fleet.scan import complete_and_sort, make_agent, observe
from veery.fleet.spool_reader import SpoolReader
from veery.model.agent import Agent, Fleet
from veery.model.errors import VeeryError, ignore
from veery.model.evidence import Life, Source
from veery.model.process import short_id
from veery.model.states import State
from veery.store import spool
from veery.store import workers as stored_workers
from veery.system.processes import Processes
from veery.system.tmux import Tmux

_MAX_AGENTS = 8  # each costs a call of tmux, where a whole scan makes one for all


def rescan(agents: Sequence[Agent], settings: Settings, *, ask_tmux: bool = True) -> Fleet | None:
    """A fleet of just these agents as they are now, or None if that takes a whole scan.

    A call of tmux takes longer the more windows it has. Without `ask_tmux`, agents whose presence
    files tell their states keep their last known places, which will do for waiting, not for typing.
    """
    ask_tmux = ask_tmux or not all(agent.presence for agent in agents)
    if len(agents) > _MAX_AGENTS or settings.get(DEBUG) or not all(a.standalone for a in agents):
        return None
    try:
        own_workers = [stored_workers.read(agent.id) for agent in agents if agent.worker]
        places = [agent.tmux for agent in agents if agent.tmux and ask_tmux]
        panes = [pane for place in places for pane in Tmux(place.socket).panes(place)]
    except VeeryError:
        return None
    processes, warnings = Processes(), list[str]()
    roots = (*(agent.process for agent in agents), *(worker.process for worker in own_workers))
    live = [process for root in roots if root and (process := processes.find(root))]
    below = (process for top in live for process in processes.descendants(top.pid))
    only = list(dict.fromkeys([*live, *below]))
    ids = {process.id.agent_id for process in only}
    ids |= {short_id(agent.program, agent.session_id) for agent in agents}
    records = SpoolReader(readers(settings), time.time(), warnings.append).run(ids).records
    own_records = [records[id] for id in ids & records.keys()]
    context = ScanContext(settings, processes, panes, own_records, own_workers, only=only)
    fresh = _read(agents, context)
    if not ask_tmux:
        if not all(map(_tells_its_state, fresh)):
            return rescan(agents, settings)
        before = {agent.id: agent.tmux for agent in agents}
        fresh = [agent._replace(tmux=before[agent.id]) for agent in fresh]
    if set(map(_identity, fresh)) != set(map(_identity, agents)):
        return None
    fleet = Fleet(tuple(fresh), (), (), context.now)
    return fleet.with_warnings(*settings.warnings, *warnings, *context.warnings)


def _tells_its_state(agent: Agent) -> bool:
    return any(c.source is Source.PRESENCE and c.state is not State.UNKNOWN for c in agent.claims)


def _identity(agent: Agent) -> tuple[object, ...]:
    """The fields that must be unchanged for the files and pane that were read to be right."""
    return agent.id, agent.standalone, agent.session_id, agent.tmux and agent.tmux[2:]


def _read(agents: Sequence[Agent], context: ScanContext) -> list[Agent]:
    known = readers(context.settings)
    own = (agent.program for agent in agents if agent.program in known)
    observed = observe(dict.fromkeys([*programs_in_use(known, context), *own]), context)
    context.now = time.time()
    found = {each.id: make_agent(name, each, context, context.now) for name, each in observed}
    for agent in agents:
        if agent.process and not context.processes.find(agent.process):
            id = agent.process.agent_id
            found[id] = stopped.just_ended(agent._replace(id=id), context.now)
    wanted = {agent.id for agent in agents}
    merged = workers.merge(list(found.values()), context)
    return complete_and_sort([agent for agent in merged if agent.id in wanted], context)


def update_fleet(
    fleet: Fleet, context: ScanContext, files: Collection[str], pids: Collection[int]
) -> tuple[Fleet, list[Agent]] | None:
    """The fleet brought up to date, and the agents that were read again; None for a whole scan.

    `files` have changed, and something may have happened to the processes with those `pids`.
    """
    settings = context.settings
    watched = {a.process.pid: a for a in fleet.agents if a.presence and a.process}
    spooled = {file for file in files if file.startswith(spool.folder())}
    others = {*files} - spooled - {agent.presence for agent in watched.values()}
    if others or {*pids} - watched.keys() or settings.get(DEBUG):
        return None
    if not (files or pids):
        return fleet._replace(now=time.time()), []
    warnings: list[str] = []
    records = before = {record.agent_id: record for record in context.records}
    if spooled:
        records = SpoolReader(readers(settings), time.time(), warnings.append).run().records
    # Another command may have taken the events, so the records tell who has had any.
    hooked = {id for id, record in records.items() if record != before.get(id)}
    pids = {*pids, *(records[id].pid for id in hooked)}
    changed = {
        a.process: a for p, a in watched.items() if a.process and (a.presence in files or p in pids)
    }
    record_ids, ids = {process.agent_id for process in changed}, {a.id for a in changed.values()}
    if hooked - record_ids:
        return None
    processes = Processes()
    own_records = [records[id] for id in record_ids & records.keys()]
    own_workers = [worker for worker in context.workers if worker.id in ids]
    only = [*filter(None, map(processes.find, changed))]
    narrow = ScanContext(settings, processes, context.panes, own_records, own_workers, only=only)
    fresh = _read(list(changed.values()), narrow)
    trusted = {agent.id for agent in fresh if agent.presence or agent.has_ended}
    if trusted != ids or {*warnings, *narrow.warnings} - {*fleet.warnings}:
        return None
    context.records = list(records.values())
    agents = sorted([*fresh, *(a for a in fleet.agents if a.id not in ids)], key=attention.order)
    rolled_up = groups.regroup(fleet.groups, agents, context.panes) if fresh else fleet.groups
    return Fleet(tuple(agents), rolled_up, fleet.warnings, narrow.now), fresh


def relist_panes(context: ScanContext) -> bool:
    """Update which panes are in view. False if one is new or has moved: that takes a whole scan."""
    panes, unanswered = Panes(context.settings).all([*context.records, *context.workers], ignore)
    before, context.panes = {(pane.pid, pane.place) for pane in context.panes}, panes
    return unanswered == context.unanswered and all((p.pid, p.place) in before for p in panes)


def suspended_or_resumed(fleet: Fleet, context: ScanContext) -> set[int] | None:
    """The pids of such agents; None if a program has been started in a pane without an agent."""
    processes = Processes()
    live = [(a, found) for a in fleet.agents if a.process and (found := processes.find(a.process))]
    waiting = {process.parent for _, process in live if not process.suspended}  # for their agents
    for parent in (each for each in context.unclaimed() if each.pid not in waiting):
        if any(child.started_at > context.now - 1 for child in processes.children(parent.pid)):
            return None
    return {each.pid for agent, each in live if each.suspended != (agent.life is Life.SUSPENDED)}
