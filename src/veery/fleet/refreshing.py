"""Brings a large fleet up to date by reading again only the agents that have stirred.

That is possible for an agent whose evidence is all its own. Whatever else has happened, such as a
new agent, is left to a whole look.
"""

import time
from collections.abc import Collection

from veery.agents.reading import readers
from veery.agents.scene import Scene
from veery.config.keys.fleet import DEBUG, STALE_AFTER
from veery.fleet import attention, departed, groups, workers
from veery.fleet.entries import finished, judged
from veery.fleet.folding import Folder
from veery.fleet.gather import all_panes
from veery.model.agent import Agent, Fleet
from veery.model.evidence import Life
from veery.store import spool
from veery.system.processes import Processes


def refreshed(
    fleet: Fleet, scene: Scene, files: Collection[str], pids: Collection[int]
) -> tuple[Fleet, list[Agent]] | None:
    """The fleet, and those in it that were read again; None if that takes a whole look.

    `files` have changed, and something may have happened to the processes with those `pids`.
    """
    alone = [agent for agent in fleet.agents if agent.presence and agent.process]
    spooled = {file for file in files if file.startswith(spool.folder())}
    others = {*files} - spooled - {agent.presence for agent in alone}
    if others or {*pids} - {a.process.pid for a in alone if a.process} or scene.settings.get(DEBUG):
        return None
    if not (files or pids):
        return fleet._replace(now=time.time()), []
    warnings: list[str] = []
    records = before = {record.agent_id: record for record in scene.records}
    if spooled:
        records = Folder(readers(scene.settings), time.time(), warnings.append).run().records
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
    few = Scene(
        scene.settings,
        time.time(),
        Processes(),
        scene.panes,
        [records[id] for id in stirred if id in records],
        [worker for worker in scene.workers if worker.id in ids],
        only=list(stirred.values()),
    )
    fresh = _read_again(stirred, few)
    if {agent.id for agent in fresh} != ids or {*warnings, *few.warnings} - {*fleet.warnings}:
        return None
    scene.records = list(records.values())
    agents = sorted([*fresh, *(a for a in fleet.agents if a.id not in ids)], key=attention.order)
    rolled_up = groups.again(fleet.groups, agents, scene.panes) if fresh else fleet.groups
    return Fleet(tuple(agents), rolled_up, fleet.warnings, few.now), fresh


def _read_again(stirred: dict[str, Agent], few: Scene) -> list[Agent]:
    known, programs = readers(few.settings), {agent.program for agent in stirred.values()}
    sighted = [(name, sighting) for name in programs for sighting in known[name].sightings(few)]
    few.now, stale_after = time.time(), few.settings.get(STALE_AFTER) * 60
    found = {each.id: judged(name, each, few, stale_after) for name, each in sighted}
    for id, agent in stirred.items():
        if agent.process and not few.processes.find(agent.process):
            found[id] = departed.just_ended(agent._replace(id=id), few.now)
    return finished(workers.merge(list(found.values()), few), few)


def relist_panes(scene: Scene) -> bool:
    """For which of them are in view. False if one is new or has moved, which takes a whole look."""
    panes, unanswered = all_panes(scene.settings, [*scene.records, *scene.workers], lambda _: None)
    before, scene.panes = {(pane.pid, pane.place) for pane in scene.panes}, panes
    return unanswered == scene.unanswered and all((p.pid, p.place) in before for p in panes)


def suspended_or_resumed(fleet: Fleet, scene: Scene) -> set[int] | None:
    """The pids of such agents; None if a program has been started in a pane without an agent."""
    processes = Processes()
    for parent in scene.unclaimed():
        if any(child.started_at > scene.now - 1 for child in processes.children(parent.pid)):
            return None
    return {
        process.pid
        for agent in fleet.agents
        if agent.process and (process := processes.find(agent.process))
        if process.suspended != (agent.life is Life.SUSPENDED)
    }
