"""`CONFIG/sessions/PID.json`: each Claude Code process's own word on its state."""

import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from veery.model import loose
from veery.model.evidence import Claim, Source
from veery.model.loose import Json
from veery.model.process import Process, ProcessId
from veery.model.states import Reason, State
from veery.system import files
from veery.system.memo import until_changed
from veery.system.processes import Processes

_STATES = {"busy": State.RUNNING, "waiting": State.WAITING, "idle": State.IDLE, "shell": State.IDLE}
_WAITING_FOR = {
    "permission prompt": Reason.PERMISSION,
    "sandbox request": Reason.PERMISSION,
    "worker request": Reason.PERMISSION,
    "input needed": Reason.QUESTION,
    "dialog open": Reason.DIALOG,
}
_JUST_WRITTEN = 1.0


class Presence(NamedTuple):
    pid: int
    config_dir: str
    written_at: float
    fields: Json  # empty if the file cannot be understood

    def text(self, key: str) -> str:
        return loose.text(self.fields, key)

    def time(self, key: str) -> float | None:
        milliseconds = loose.number(self.fields, key)
        return milliseconds / 1000 if milliseconds else None

    def process_id(self, processes: Processes) -> ProcessId | None:
        """Only Linux has the start time in a form that can be compared."""
        ticks = str(self.fields.get("procStart"))
        if not ticks.isdecimal() or len(ticks) > 18:
            return None
        start = int(ticks) / os.sysconf("SC_CLK_TCK")
        return ProcessId(self.pid, start, processes.system.boot_id())

    def process(self, processes: Processes) -> Process | None:
        """The file outlives `kill -9`, and its pid may since have gone to another process."""
        wanted = self.process_id(processes)
        return processes.find(wanted) if wanted else processes.owner(self.pid, self.written_at)

    def claim(self) -> Claim:
        status, waiting_for = self.text("status"), self.text("waitingFor")
        state = _STATES.get(status, State.UNKNOWN)
        note = ", ".join(filter(None, (status or "no status", waiting_for)))
        if state is State.RUNNING and self.text("parkedJobId"):
            state, note = State.UNKNOWN, f"{note}, but its turn went on as a background job"
        claim = Claim(Source.PRESENCE, state, self.time("statusUpdatedAt") or self.written_at)
        if state is State.WAITING:
            reason = _WAITING_FOR.get(waiting_for, Reason.DIALOG)
            return claim._replace(reason=reason, detail=waiting_for, note=note)
        return claim._replace(note=note)


def read_all(config_dir: str, warn: Callable[[str], None]) -> Iterator[Presence]:
    for name in files.readable_names_in(os.path.join(config_dir, "sessions"), warn):
        pid = name.removesuffix(".json")
        if pid != name and pid.isdecimal() and (found := read(config_dir, int(pid))):
            yield found


def path_of(config_dir: str, pid: int) -> str:
    return f"{config_dir}/sessions/{pid}.json"


def read(config_dir: str, pid: int) -> Presence | None:
    path = path_of(config_dir, pid)
    if not (written_at := files.modified_at(path)):
        return None
    try:
        return Presence(pid, config_dir, written_at, _read(path, written_at))
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        return Presence(pid, config_dir, written_at, {})


@until_changed
def _parse(path: str) -> Json:
    return loose.parse_object(files.read_bytes(path, 1 << 20))


def _read(path: str, written_at: float) -> Json:
    """The agent rewrites the file in place, so a fresh one may be caught half written."""
    deadline = time.monotonic() + (0.1 if abs(time.time() - written_at) < _JUST_WRITTEN else 0)
    while True:
        try:
            return _parse(path)
        except ValueError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.005)
