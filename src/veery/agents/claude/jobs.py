"""`CONFIG/jobs/ID/state.json`: background jobs, which can be blocked with no process at all."""

import os
from collections.abc import Callable, Iterator

from veery.model import loose
from veery.model.evidence import Claim, Life, Sighting, Source
from veery.model.loose import Json
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.times import parse_iso
from veery.system import files

_STATES = {
    "working": (State.RUNNING, None),
    "running": (State.RUNNING, None),
    "blocked": (State.WAITING, Reason.QUESTION),
}
_OVER = ("done", "failed", "stopped")


def agent_id(job: str) -> str:
    return short_id("claude job", job)


def read_all(config_dir: str, warn: Callable[[str], None]) -> Iterator[Sighting]:
    """Each job as it would be shown if it has no process."""
    folder = os.path.join(config_dir, "jobs")
    try:
        names = files.names_in(folder)
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
        return
    for name in names:
        path = os.path.join(folder, name, "state.json")
        try:
            job = loose.parse_object(files.read_bytes(path, 1 << 20))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError):
            warn(f"cannot understand {path}")
            continue
        at = parse_iso(job.get("updatedAt")) or files.modified_at(path) or 0
        yield _sighting(name, job, at, config_dir)


def _sighting(name: str, job: Json, at: float, config_dir: str) -> Sighting:
    word = loose.text(job, "state")
    if word not in _OVER and job.get("tempo") == "blocked":
        word = "blocked"
    state, reason = _STATES.get(word, (State.UNKNOWN, None))
    detail = loose.text(job, "needs") or loose.text(job, "detail")
    claim = Claim(Source.REPORT, state, at, reason, detail, note=f"the job's state is {word}")
    return Sighting(
        id=agent_id(name),
        process=None,
        life=Life.DEAD if word in _OVER else Life.UNCHECKED,
        claims=(claim._replace(certain=state is State.WAITING),),
        cwd=loose.text(job, "cwd"),
        name=loose.text(job, "name"),
        session_id=loose.text(job, "sessionId"),
        task=loose.text(job, "intent"),
        config_dir=config_dir,
        headless=True,
    )
