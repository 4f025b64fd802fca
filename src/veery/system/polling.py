"""Waiting for a condition that nothing announces."""

import time
from collections.abc import Iterator


def poll(timeout: float | None, first: float = 0.02, longest: float = 0.5) -> Iterator[float]:
    """The seconds waited so far: at once, ever more rarely, and a last time at the timeout."""
    start = time.monotonic()
    while True:
        waited = time.monotonic() - start
        yield waited
        if timeout is not None and waited >= timeout:
            return
        pause = min(max(first, waited / 10), longest)
        left = pause if timeout is None else start + timeout - time.monotonic()
        time.sleep(max(min(pause, left), 0))
