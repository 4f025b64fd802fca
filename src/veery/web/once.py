"""Runs each action once, however often its request arrives."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine

from veery.model.errors import Refused
from veery.model.loose import Json

MAX_RUNNING, MAX_REMEMBERED = 20, 10_000
_PATIENCE_S = 2.0  # after which the page asks again: a landing outlasts any proxy's


class Once:
    """A key begins with `run`, which is new with each server. So none that an earlier one has
    seen can count as new."""

    def __init__(self) -> None:
        self.run = secrets.token_hex(4)
        self._tasks: dict[str, asyncio.Task[Json]] = {}

    async def result(self, key: str, action: Callable[[], Coroutine[None, None, Json]]) -> Json:
        """The action goes on when its request is cut off."""
        if key not in self._tasks:
            self._make_room(key)
            self._tasks[key] = asyncio.create_task(action())
        done, _ = await asyncio.wait([self._tasks[key]], timeout=_PATIENCE_S)
        return done.pop().result() if done else {"pending": True}

    def _make_room(self, key: str) -> None:
        if not key.startswith(f"{self.run}."):
            cause = "veery web has been started again, and does not know whether this was done"
            raise Refused(cause, "Look before you try again.")
        if sum(not task.done() for task in self._tasks.values()) >= MAX_RUNNING:
            raise Refused(f"{MAX_RUNNING} actions are under way", "Try again when one has ended.")
        if len(self._tasks) >= MAX_REMEMBERED:
            del self._tasks[next(old for old, task in self._tasks.items() if task.done())]
