"""Claude Code's own state files: `sessions/PID.json` for a process, `jobs/ID/` for a job."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from veery.agents.protocols.scan_context import ScanContext
from veery.model import loose
from veery.model.evidence import Claim, Life, Observation, Source
from veery.model.loose import Json
from veery.model.process import Process, ProcessId, short_id
from veery.model.states import Reason, State
from veery.model.times import parse_iso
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
_JOB_STARTUP_S = 10.0  # for which a job that has been set going may lack a process
_OVER = ("done", "failed", "stopped")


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
        if state is State.RUNNING and self.text("parkedJobId"):
            state, note = State.UNKNOWN, f"{note}, but its turn went on as a background job"
        claim = Claim(Source.PRESENCE, state, self.time("statusUpdatedAt") or self.written_at)
        if state is State.WAITING:
            reason = _WAITING_FOR.get(waiting_for, Reason.DIALOG)
            return claim._replace(reason=reason, detail=waiting_for, note=note)
        return claim._replace(note=note)


def read_all(config_dir: str, context: ScanContext) -> Iterator[Presence]:
    """The folder's presence files, or in a scan of a few processes just theirs."""
    if context.only is None:
        names = files.readable_names_in(os.path.join(config_dir, "sessions"), context.warn)
        pids = [int(n[:-5]) for n in names if n.endswith(".json") and n[:-5].isdecimal()]
    else:
        pids = [process.pid for process in context.only]
    return filter(None, (read(config_dir, pid) for pid in pids))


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


def job_agent_id(job: str) -> str:
    return short_id("claude job", job)


def read_jobs(config_dir: str, context: ScanContext) -> Iterator[Observation]:
    """The background jobs, as they show without a process. One can be blocked and have none."""
    folder = os.path.join(config_dir, "jobs")
    for name in files.readable_names_in(folder, context.warn):
        path = os.path.join(folder, name, "state.json")
        try:
            job = loose.parse_object(files.read_bytes(path, 1 << 20))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError):
            context.warn(f"cannot understand {path}")
            continue
        at = parse_iso(job.get("updatedAt")) or files.modified_at(path) or 0
        yield _job(name, job, at, config_dir, context.now)


def _job(name: str, job: Json, at: float, config_dir: str, now: float) -> Observation:
    """One job. Its `state` stays `working` after its process is killed, so that proves nothing."""
    word, tempo, needs = (loose.text(job, key) for key in ("state", "tempo", "needs"))
    note = f"the job is {word}, {tempo}"
    claim = Claim(Source.REPORT, State.RUNNING, at, note=note, certain=False)
    lives = word not in _OVER and tempo != "idle" and now - at < _JOB_STARTUP_S
    if word not in _OVER and "blocked" in (word, tempo):
        reason = Reason.PERMISSION if needs.startswith("approve ") else Reason.QUESTION
        detail = needs.removeprefix("approve ") or loose.text(job, "detail")
        claim = claim._replace(state=State.WAITING, reason=reason, detail=detail, certain=True)
        lives = True
    return Observation(
        id=job_agent_id(name),
        process=None,
        life=Life.UNCHECKED if lives else Life.DEAD,
        claims=(claim,),
        cwd=loose.text(job, "cwd"),
        name=loose.text(job, "name"),
        session_id=loose.text(job, "sessionId"),
        task=loose.text(job, "intent"),
        config_dir=config_dir,
    )
