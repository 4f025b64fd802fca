"""Claude Code's own word on each of its processes, in `sessions/PID.json`."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from veery.agents.protocols.scan_context import ScanContext
from veery.model import loose
from veery.model.evidence import Claim, Source
from veery.model.loose import Json
from veery.model.process import Process, ProcessId
from veery.model.states import Reason, State
from veery.system import files
from veery.system.file_cache import until_changed
from veery.system.polling import poll
from veery.system.processes import Processes

_STATES = {"busy": State.RUNNING, "waiting": State.WAITING, "idle": State.IDLE, "shell": State.IDLE}
_WAITING_FOR = {
    "permission prompt": Reason.PERMISSION,
    "sandbox request": Reason.PERMISSION,
    "worker request": Reason.PERMISSION,
    "input needed": Reason.QUESTION,
    "dialog open": Reason.DIALOG,
}
_JUST_WRITTEN_S = 1.0


class Presence(NamedTuple):
    pid: int
    config_dir: str
    written_at: float
    fields: Json  # empty if the file cannot be understood
    path: str = ""

    def text(self, key: str) -> str:
        return loose.text(self.fields, key)

    def time(self, key: str) -> float | None:
        milliseconds = loose.number(self.fields, key)
        return milliseconds / 1000 if milliseconds else None

    def process_id(self, processes: Processes) -> ProcessId | None:
        """The id of the file's writer. Only Linux has a start time that can be compared."""
        ticks = str(self.fields.get("procStart"))
        if not ticks.isdecimal() or len(ticks) > 18:
            return None
        start = int(ticks) / os.sysconf("SC_CLK_TCK")
        return ProcessId(self.pid, start, processes.system.boot_id())

    def process(self, processes: Processes) -> Process | None:
        """The live writer. The file outlives `kill -9`, and its pid can have been reused."""
        wanted = self.process_id(processes)
        return processes.find(wanted) if wanted else processes.owner(self.pid, self.written_at)

    def claim(self) -> Claim:
        status, waiting_for = self.text("status"), self.text("waitingFor")
        state = _STATES.get(status, State.UNKNOWN)
        note = ", ".join(filter(None, (status or "no status", waiting_for)))
        claim = Claim(Source.PRESENCE, state, self.time("statusUpdatedAt") or self.written_at)
        if state is State.WAITING:
            reason = _WAITING_FOR.get(waiting_for, Reason.DIALOG)
            return claim._replace(reason=reason, detail=waiting_for, note=note)
        return claim._replace(note=note)


def pids_of(names: Iterable[str]) -> list[int]:
    """Of the presence files among these names."""
    return [int(name[:-5]) for name in names if name.endswith(".json") and name[:-5].isdecimal()]


def read_all(config_dir: str, context: ScanContext) -> Iterator[Presence]:
    """The folder's presence files, or in a scan of a few processes just theirs."""
    if context.only is None:
        names = files.readable_names_in(os.path.join(config_dir, "sessions"), context.warn)
        pids = pids_of(names)
    else:
        pids = [process.pid for process in context.only]
    return filter(None, (read(config_dir, pid) for pid in pids if pid not in context.unchanged))


def read(config_dir: str, pid: int) -> Presence | None:
    path = f"{config_dir}/sessions/{pid}.json"
    if not (written_at := files.modified_at(path)):
        return None
    try:
        return Presence(pid, config_dir, written_at, _read(path, written_at), path)
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        return Presence(pid, config_dir, written_at, {}, path)


@until_changed
def _parse(path: str) -> Json:
    return loose.parse_object(files.read_bytes(path, 1 << 20))


def _read(path: str, written_at: float) -> Json:
    """The file's fields. It is rewritten in place, so a fresh one may be caught half written."""
    for _ in poll(0.1 if abs(time.time() - written_at) < _JUST_WRITTEN_S else 0, 0.005):
        with suppress(ValueError):
            return _parse(path)
    return _parse(path)
