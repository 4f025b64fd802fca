"""One lock for each agent, held while keys are on their way to it and never while waiting."""

from contextlib import AbstractContextManager

from veery.system import files, paths

TIMEOUT_S = 60.0


def path(agent_id: str) -> str:
    return paths.state("locks", "keyboards", agent_id)


def typing_into(agent_id: str, timeout_s: float = TIMEOUT_S) -> AbstractContextManager[None]:
    return files.lock(path(agent_id), timeout_s)
