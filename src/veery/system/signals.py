"""Decides when Ctrl-C, a hang-up or `kill` may end this process."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def _handled(
    handler: Callable[[int, object], object], numbers: Sequence[int] = _ENDING
) -> Iterator[None]:
    """Only the main thread is ever interrupted. A signal that is ignored stays so."""
    is_main = threading.current_thread() is threading.main_thread()
    heeded = [n for n in numbers if is_main and signal.getsignal(n) is not signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For steps that must not be cut in half: a signal takes effect only after them."""
    caught: list[int] = []
    try:
        with _handled(lambda number, _: caught.append(number)):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])


def like_ctrl_c() -> AbstractContextManager[None]:
    """Have each of them raise KeyboardInterrupt, so that what is under way is tidied up."""

    def interrupt(*_: object) -> None:
        raise KeyboardInterrupt

    return _handled(interrupt)


def ctrl_c_is_for_a_child() -> AbstractContextManager[None]:
    """While another program has the terminal. It would inherit SIG_IGN, so this is a handler."""
    return _handled(lambda *_: None, (signal.SIGINT,))
