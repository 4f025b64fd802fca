"""Joins the stored workflows with what the fleet knows."""

from collections.abc import Iterable
from contextlib import suppress

from veery.model.agent import Agent, Fleet
from veery.model.errors import VeeryError, Warn
from veery.model.evidence import Life
from veery.model.loose import Json
from veery.model.workflow import Workflow
from veery.system import files, paths
from veery.workflow import hook_events, store
from veery.workflow.state import State, view, views


def subagents(agents: Iterable[Agent]) -> list[Json]:
    """The agents' subagents, in the form that `view` takes."""
    return [
        {
            "type": task.type,
            "task": task.description,
            "at": task.started_at,
            "owner": agent.session_id or agent.id,
            "worktree": agent.checkout and agent.checkout.worktree,
        }
        for agent in agents
        if not agent.host
        for task in agent.subagents
    ]


def of_worktree(fleet: Fleet, worktree: str, caller: str | None, warn: Warn) -> Workflow:
    here = (a for a in fleet.agents if a.worktree == worktree)
    return view(store.read(worktree, warn), subagents(here), caller)


def with_workflows(fleet: Fleet) -> Fleet:
    """Bring the workflows up to date, and give each agent its own as the field `workflow`."""
    warnings: list[str] = []
    hook_events.catch_up(warnings.append)
    by_worktree: dict[str, list[Agent]] = {}
    for agent in fleet.agents:
        if agent.checkout:
            by_worktree.setdefault(agent.checkout.worktree, []).append(agent)
    stored: set[str] = set()
    with suppress(OSError):
        stored = set(files.names_in(paths.state("workflow")))
    shown: dict[str, Workflow] = {}
    for worktree, agents in by_worktree.items():
        seen = subagents(agents)
        key = paths.key(worktree)
        if seen or f"{key}.waiting" in stored or f"{key}.json" in stored:
            state = store.read(worktree, warnings.append)
            state = _without_the_dead(state, worktree, agents, warnings.append)
            each = views(state, seen, [a.session_id or a.id for a in agents])
            shown |= {agent.id: own for agent, own in zip(agents, each, strict=True)}
    whole = (
        agent._replace(workflow=shown.get(agent.id) or None) if shown or agent.workflow else agent
        for agent in fleet.agents
    )
    return fleet._replace(agents=tuple(whole)).with_warnings(*warnings)


def _without_the_dead(state: State, worktree: str, agents: list[Agent], warn: Warn) -> State:
    """An agent that was killed fired no hook to end its step and its logged subagents."""
    owners = {state.step_hooked_by, *(str(entry.get("owner")) for entry in state.logged)}
    dead = {agent.session_id for agent in agents if agent.life is Life.DEAD and agent.session_id}
    dead -= {agent.session_id for agent in agents if agent.life is not Life.DEAD}
    if not dead & owners:
        return state
    update = {"kind": "departure", "at": state.updated_at}
    with suppress(OSError, VeeryError):
        store.change(worktree, [update | {"owner": owner} for owner in dead & owners])
    return store.read(worktree, warn)
