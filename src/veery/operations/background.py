"""Keeps an operation off the thread of a front end's event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from veery.store.logs import as_veery_error

T = TypeVar("T")


async def off_thread(work: Callable[[], T]) -> T:
    """Run `work` in a thread. Any failure comes back as a VeeryError.

    Not `asyncio.to_thread`: quitting would wait for its threads, and one may be stuck on tmux.
    """
    result: Future[T] = Future()

    def run() -> None:
        if not result.set_running_or_notify_cancel():
            return
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(as_veery_error(error))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
