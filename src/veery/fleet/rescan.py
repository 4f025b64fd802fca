"""Brings a large fleet up to date by reading again only the agents that have stirred.

That is possible for an agent whose evidence is all its own. Whatever else has happened, such as a
new agent, is left to a whole look.
"""

import time
from collections.abc import Collection

from veery.agents.protocols.reader import readers
from veery.agents.protocols.scan_context import ScanContext
from veery.config.keys.fleet import DEBUG, STALE_AFTER
from veery.fleet import attention, groups, stopped, workers
from veery.fleet.entries import complete_and_sort, make_agent
from veery.fleet.scan import all_panes
from veery.fleet.spool_reader import SpoolReader
from veery.model.agent import Agent, Fleet
from veery.model.evidence import Life
from veery.store import spool
from veery.system.processes import Processes


def refreshed(
    fleet: Fleet, context: ScanContext, files: Collection[str], pids: Collection[int]
) -> tuple[Fleet, list[Agent]] | None:
    """The fleet, and those in it that were read again; None if that takes a whole look.

    `files` have changed, and something may have happened to the processes with those `pids`.
    """
    alone = [agent for agent in fleet.agents if agent.presence and agent.process]
    spooled = {file for file in files if file.startswith(spool.folder())}
    others = {*files} - spooled - {agent.presence for agent in alone}
    if (
        others
        or {*pids} - {a.process.pid for a in alone if a.process}
        or context.settings.get(DEBUG)
    ):
        return None
    if not (files or pids):
        return fleet._replace(now=time.time()), []
    warnings: list[str] = []
    records = before = {record.agent_id: record for record in context.records}
    if spooled:
        records = SpoolReader(readers(context.settings), time.time(), warnings.append).run().records
    # Another command may have folded the events, so the records tell who has had any.
    hooked = {id for id, record in records.items() if record != before.get(id)}
    hooked_pids = {records[id].pid for id in hooked}
    stirred = {
        agent.process.agent_id: agent
        for agent in alone
        if agent.process
        if agent.presence in files or agent.process.pid in pids or agent.process.pid in hooked_pids
    }
    if hooked - stirred.keys():
        return None
    ids = {agent.id for agent in stirred.values()}
    few = ScanContext(
        context.settings,
        time.time(),
        Processes(),
        context.panes,
        [records[id] for id in stirred if id in records],
        [worker for worker in context.workers if worker.id in ids],
        only=[p for a in stirred.values() if a.process and (p := Processes().find(a.process))],
    )
    fresh = _read_again(stirred, few)
    if {agent.id for agent in fresh} != ids or {*warnings, *few.warnings} - {*fleet.warnings}:
        return None
    context.records = list(records.values())
    agents = sorted([*fresh, *(a for a in fleet.agents if a.id not in ids)], key=attention.order)
    rolled_up = groups.regroup(fleet.groups, agents, context.panes) if fresh else fleet.groups
    return Fleet(tuple(agents), rolled_up, fleet.warnings, few.now), fresh


def _read_again(stirred: dict[str, Agent], few: ScanContext) -> list[Agent]:
    known, programs = readers(few.settings), {agent.program for agent in stirred.values()}
    observed = [
        (name, observation) for name in programs for observation in known[name].observations(few)
    ]
    few.now, stale_after = time.time(), few.settings.get(STALE_AFTER) * 60
    found = {each.id: make_agent(name, each, few, stale_after) for name, each in observed}
    for id, agent in stirred.items():
        if agent.process and not few.processes.find(agent.process):
            found[id] = stopped.just_ended(agent._replace(id=id), few.now)
    return complete_and_sort(workers.merge(list(found.values()), few), few)


def relist_panes(context: ScanContext) -> bool:
    """For which of them are in view. False if one is new or has moved, which takes a whole look."""
    panes, unanswered = all_panes(
        context.settings, [*context.records, *context.workers], lambda _: None
    )
    before, context.panes = {(pane.pid, pane.place) for pane in context.panes}, panes
    return unanswered == context.unanswered and all((p.pid, p.place) in before for p in panes)


def suspended_or_resumed(fleet: Fleet, context: ScanContext) -> set[int] | None:
    """The pids of such agents; None if a program has been started in a pane without an agent."""
    processes = Processes()
    for parent in context.unclaimed():
        if any(child.started_at > context.now - 1 for child in processes.children(parent.pid)):
            return None
    return {
        process.pid
        for agent in fleet.agents
        if agent.process and (process := processes.find(agent.process))
        if process.suspended != (agent.life is Life.SUSPENDED)
    }
