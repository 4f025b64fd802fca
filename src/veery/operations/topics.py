"""Finds the worktree and the base that a target means, and the agents that are at work there."""

import os

from veery.agents.protocols.driver import starters
from veery.config.settings import Settings
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.errors import Refused
from veery.model.evidence import Life
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system.processes import Processes
from veery.worktrees import topic
from veery.worktrees.topic import Topic


def topic_of(target: Agent | str, base: str = "") -> Topic:
    if isinstance(target, str):
        return topic.at(target, base)
    return topic.of_agent(target, _worker(target), base)


def folder_of(agent: Agent) -> str:
    """The worktree that an agent was given or has made, or else the folder that it runs in."""
    worker = _worker(agent)
    return (topic.worktree_of(worker) if worker else "") or agent.cwd


def _worker(agent: Agent) -> Worker | None:
    worker = store.find(agent.id) if agent.worker else None
    if worker and worker.program and not worker.agent_worktree:
        starter = starters(Settings.load()).get(worker.program)
        if starter and starter.makes_worktree(worker.command):
            raise Refused(
                f"{agent.name} was to make a worktree for itself, which veery has not seen",
                "Name the worktree by its path instead; `git worktree list` shows it.",
                code="worktree_gone",
            )
    return worker


def agents_in(worktree: str) -> list[Agent]:
    """Those that have not ended, except for one that has started this very command."""
    return [
        agent
        for agent in scan_fleet().agents
        if worktree in (agent.worktree, agent.worker and agent.worker.worktree)
        if not agent.has_ended and not is_caller(agent)
    ]


def is_caller(agent: Agent) -> bool:
    """Whether this process was started by the agent, and so would end with it."""
    return agent.pid in {process.pid for process in Processes().lineage(os.getpid())}


def busy_in(worktree: str) -> list[Agent]:
    """The agents in the middle of a turn. A plain program, such as a server, has no turns."""
    return [
        agent
        for agent in agents_in(worktree)
        if (agent.program or not agent.worker) and not agent.is_queued
        if agent.is_busy or agent.life is Life.SUSPENDED or agent.owes_first_prompt
    ]
