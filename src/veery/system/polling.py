"""Waiting for a condition that nothing announces."""

import time
from collections.abc import Iterator


def poll(timeout_s: float | None, first_s: float = 0.02, max_s: float = 0.5) -> Iterator[float]:
    """The seconds waited so far: at once, ever more rarely, and a last time at the timeout."""
    start = time.monotonic()
    while True:
        waited_s = time.monotonic() - start
        yield waited_s
        if timeout_s is not None and waited_s >= timeout_s:
            return
        pause_s = min(max(first_s, waited_s / 10), max_s)
        left = pause_s if timeout_s is None else start + timeout_s - time.monotonic()
        time.sleep(max(min(pause_s, left), 0))
