"""Gives each agent in a worktree its `git`. Every scan comes here, so it starts no program."""

from veery.model.agent import Agent, Fleet
from veery.model.git_state import CheckState, GitState
from veery.model.states import Reason, State
from veery.system import paths
from veery.worktrees import records


def worktree_of(agent: Agent) -> str:
    """The linked worktree that an agent works in. Empty if there is none."""
    own = agent.worker and agent.worker.worktree
    return own or (agent.worktree if agent.checkout and agent.checkout.is_linked else "")


def with_git(fleet: Fleet) -> Fleet:
    if not (worktrees := {worktree_of(agent) for agent in fleet.agents} - {""}):
        return fleet
    unfinished = {worktree_of(agent) for agent in fleet.agents if not _has_finished(agent)}
    known = {path: _state(path, path not in unfinished, fleet.now) for path in worktrees}
    return fleet._replace(
        agents=tuple(a._replace(git=known.get(worktree_of(a))) for a in fleet.agents)
    )


def _has_finished(agent: Agent) -> bool:
    if not (agent.worker or agent.program) or (agent.has_ended and not agent.worker):
        return not agent.is_busy
    at_rest = agent.state in (State.IDLE, State.STOPPED) and agent.reason is not Reason.INTERRUPTED
    return at_rest and not (agent.worker and agent.worker.lost)


def _state(worktree: str, is_finished: bool, now: float) -> GitState | None:
    record = records.FORMAT.load(paths.key(worktree))
    if record is None or (state := record.state).updated_at is None:
        return None
    check = record.check(worktree)
    is_sound = not (state.conflicts or state.problem) and (
        check is CheckState.PASSED or not record.command
    )
    return state._replace(
        check=check,
        checked_at=record.run.at if record.run and check else None,
        ready=is_finished and is_sound and state.files > 0 and not state.merged,
        pr=record.pr,
        problem=state.problem or record.refusal or None,
        age=max(int(now - state.updated_at), 0),
    )
