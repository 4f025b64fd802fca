"""Keeps I/O off the UI thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from veery.model.errors import VeeryError
from veery.store.logs import log_crash
from veery.system import files

T = TypeVar("T")


async def off_thread(work: Callable[[], T]) -> T:
    """Any failure comes back as a VeeryError.

    Not `asyncio.to_thread`: quitting would wait for its threads, and one may be stuck on tmux.
    """
    result: Future[T] = Future()

    def run() -> None:
        if not result.set_running_or_notify_cancel():
            return
        try:
            result.set_result(work())
        except VeeryError as error:
            result.set_exception(error)
        except OSError as error:
            result.set_exception(VeeryError(files.describe(error)))
        except Exception as error:
            result.set_exception(VeeryError(f"a bug in veery: {error!r}; see {log_crash(error)}"))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
