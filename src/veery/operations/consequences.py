"""What an operation would end or remove, in the words with which a front end asks first."""

from collections.abc import Sequence

from veery.model.agent import Agent
from veery.model.states import State
from veery.system import paths
from veery.worktrees.losses import Loss

INTERRUPT = "What it is doing now is cut off. Its conversation and its files stay."


def _ending(agent: Agent) -> str:
    if agent.pid is None or agent.state is State.STOPPED:
        return ""
    lost = ", and the turn in progress is lost" if agent.is_busy else ""
    return f"Its processes are ended{lost}."


def of_kill(agent: Agent) -> str:
    return f"{_ending(agent)} Its files and its conversation stay.".strip()


def of_respawn(agent: Agent) -> str:
    return f"{_ending(agent)} It starts again with the same command and folder.".strip()


def of_delete(agent: Agent, losses: Sequence[Loss]) -> str:
    lines = [_ending(agent), "Its record and its log are removed." if agent.worker else ""]
    if agent.worker and agent.worker.worktree:
        lines.append(f"Its worktree {paths.tilde(agent.worker.worktree)} is removed.")
        lines += ["This would be lost:" if losses else "No work is lost: veery would refuse."]
    told = "\n".join([*filter(None, lines), *(f"  {loss}" for loss in losses)])
    return told or "It leaves the list."


def of_land(agent: Agent) -> str:
    """Unless the worker is kept."""
    ended = "the worker is ended, and its worktree" if agent.worker else "a worktree not in use"
    return f"Afterwards {ended} is removed. Only caches are lost with it: else veery refuses."
