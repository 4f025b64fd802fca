"""Has another process parse many new logs, while this one records what they hold."""

import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from veery.agents import role
from veery.agents.protocols.conversations import Cursor, Excerpt
from veery.system import programs


@contextmanager
def excerpts(logs: Sequence[tuple[str, str]]) -> Iterator[Iterator[list[Excerpt]]]:
    """Those of each program and transcript, without texts. None are given for what has failed."""
    pipe, command = subprocess.PIPE, programs.veery_command("_read_ahead")
    options = {"stderr": subprocess.DEVNULL, "start_new_session": True, "pipesize": 1 << 20}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, **options) as helper:  # type: ignore[call-overload]
        try:
            with suppress(BrokenPipeError), helper.stdin:
                pickle.dump(logs, helper.stdin)
            yield _received(helper.stdout)
        finally:
            helper.kill()


def _received(pipe: IO[bytes]) -> Iterator[list[Excerpt]]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


def serve() -> None:
    for program, transcript in pickle.load(sys.stdin.buffer):
        found: list[Excerpt] = []
        with suppress(OSError):
            found = list(role(program, "conversations").read(transcript, Cursor(), texts=False))
        pickle.dump(found, sys.stdout.buffer)
