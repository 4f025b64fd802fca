"""Gives each agent its `queue`. Every scan comes here, and most find that nothing waits."""

from collections.abc import Collection

from veery.model.agent import Agent, Fleet
from veery.store import queues


def may_wait(agent: Agent, with_files: Collection[str]) -> bool:
    worker = agent.worker
    has_setback = agent.limit is not None or agent.overloaded or agent.is_over_budget
    return agent.id in with_files or agent.is_queued or has_setback or bool(worker and worker.land)


def with_queues(fleet: Fleet) -> Fleet:
    """`fleet` is the whole fleet, with its git states and usage."""
    with_files = queues.ids()
    if not any(may_wait(agent, with_files) for agent in fleet.agents):
        return fleet
    from veery.fleet.queues import with_states

    return with_states(fleet, {a.id for a in fleet.agents if may_wait(a, with_files)})
