"""`CONFIG/jobs/ID/state.json`: background jobs, which can be blocked with no process at all."""

import os
from collections.abc import Iterator

from veery.agents.protocols.scan_context import ScanContext
from veery.model import loose
from veery.model.evidence import Claim, Life, Observation, Source
from veery.model.loose import Json
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.times import parse_iso
from veery.system import files

_START_UP = 10.0  # seconds for which a job that has been set going may lack a process
_OVER = ("done", "failed", "stopped")


def agent_id(job: str) -> str:
    return short_id("claude job", job)


def read_all(config_dir: str, context: ScanContext) -> Iterator[Observation]:
    """Each job as it would be shown if it has no process."""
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
        yield _observation(name, job, at, config_dir, context.now)


def _observation(name: str, job: Json, at: float, config_dir: str, now: float) -> Observation:
    """Its `state` stays `working` after its process is killed, so that alone proves nothing."""
    word, tempo, needs = (loose.text(job, key) for key in ("state", "tempo", "needs"))
    claim = Claim(
        Source.REPORT, State.RUNNING, at, note=f"the job is {word}, {tempo}", certain=False
    )
    lives = word not in _OVER and tempo != "idle" and now - at < _START_UP
    if word not in _OVER and "blocked" in (word, tempo):
        reason = Reason.PERMISSION if needs.startswith("approve ") else Reason.QUESTION
        detail = needs.removeprefix("approve ") or loose.text(job, "detail")
        claim = claim._replace(state=State.WAITING, reason=reason, detail=detail, certain=True)
        lives = True
    return Observation(
        id=agent_id(name),
        process=None,
        life=Life.UNCHECKED if lives else Life.DEAD,
        claims=(claim,),
        cwd=loose.text(job, "cwd"),
        name=loose.text(job, "name"),
        session_id=loose.text(job, "sessionId"),
        task=loose.text(job, "intent"),
        config_dir=config_dir,
    )
