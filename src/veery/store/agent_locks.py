"""The locks that each agent has of its own. The watcher removes those that are long unused."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from veery.system import files, paths

FOLDER = "agent-locks"
_TIMEOUT_S = 60.0


def typing_into(agent_id: str, timeout_s: float = _TIMEOUT_S) -> AbstractContextManager[None]:
    """Held while keys are on their way to the agent, and never while a receipt is awaited."""
    return _lock(f"{agent_id}.keys", timeout_s)


def answering(agent_id: str) -> AbstractContextManager[None]:
    """Lets one answer at a time through to the agent, by hook or by keys."""
    return _lock(f"{agent_id}.answer", _TIMEOUT_S)


@contextmanager
def _lock(name: str, timeout_s: float) -> Iterator[None]:
    with files.lock(path := paths.state(FOLDER, name), timeout_s):
        os.utime(path)
        yield
