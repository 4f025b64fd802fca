"""The process back end for systems without `/proc`, on psutil."""

import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import psutil

from veery.model.process import Process, ProcessId, Tty
from veery.system import programs

START_TOLERANCE_S = 3.0  # psutil's start times move when the clock is set
_PS_TIMEOUT_S = 10.0
T = TypeVar("T")


def _ask(pid: int, question: Callable[[psutil.Process], T], otherwise: T) -> T:
    try:
        return question(psutil.Process(pid))
    except (psutil.Error, OverflowError, ValueError):
        return otherwise


def boot_id() -> str:
    """An empty id: these systems have none that stays the same when the clock is set."""
    return ""


def pids() -> list[int]:
    return psutil.pids()


def _describe(process: psutil.Process) -> Process | None:
    with process.oneshot():
        status = process.status()
        if status in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
            return None
        started_at = process.create_time()
        start = started_at - psutil.boot_time()
        if sys.platform == "linux":  # where psutil knows only the whole second of the boot
            started_at = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + start
        return Process(
            id=ProcessId(process.pid, round(start, 2), boot_id()),
            parent=process.ppid(),
            name=process.name(),
            started_at=started_at,
            suspended=status == psutil.STATUS_STOPPED,
        )


def read(pid: int) -> Process | None:
    return _ask(pid, _describe, None)


def tty(pid: int) -> Tty | None:
    """From `ps`: psutil knows neither the foreground group nor terminals that are newer than it."""
    command = ["ps", "-o", "tty=", "-o", "pgid=", "-o", "tpgid=", "-p", str(pid)]
    try:
        name, group, foreground = programs.run(command, timeout_s=_PS_TIMEOUT_S).out.split()
        return Tty(os.stat(f"/dev/{name}").st_rdev, group == foreground)
    except (OSError, ValueError):
        return None


def children(pid: int, every_thread: bool) -> list[int] | None:
    """psutil would scan every process for each call; the caller's one scan is cheaper."""
    return None


def argv(pid: int) -> list[str]:
    return _ask(pid, psutil.Process.cmdline, []) or [""]


def variable(pid: int, name: str) -> str | None:
    return _ask(pid, lambda process: process.environ().get(name), None)


def cwd(pid: int) -> str:
    return _ask(pid, psutil.Process.cwd, "")


def executable(pid: int) -> str:
    return _ask(pid, psutil.Process.exe, "")


def open_files(pid: int) -> list[str]:
    return _ask(pid, lambda process: [file.path for file in process.open_files()], [])
