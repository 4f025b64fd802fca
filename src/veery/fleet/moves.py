"""Lets a conversation keep its id when it moves from a process to a background job."""

from contextlib import suppress

from veery.model.errors import VeeryError, Warn
from veery.model.evidence import Life, Observation
from veery.store import identities

_LOCK_TIMEOUT_S = 0.2


def with_former_ids(
    observed: list[tuple[str, Observation]], warn: Warn
) -> list[tuple[str, Observation]]:
    """The link is stored, since only the process that the job came from tells of it."""
    if not any(found.job for _, found in observed):
        return observed
    known = identities.load(warn).moved
    news = {f.id: f.moved_from for _, f in observed if f.moved_from and f.id not in known}
    if news:
        with suppress(OSError, VeeryError):  # a reader works without a state folder, too
            identities.add(identities.Identities(moved=news), _LOCK_TIMEOUT_S)
    moved = {**known, **news}
    by_id = {found.id: (program, found) for program, found in observed if found.id not in moved}
    for program, job in (pair for pair in observed if pair[1].id in moved):
        origin = by_id.get(moved[job.id])
        if origin is None or origin[1].life is Life.DEAD:
            by_id[moved[job.id]] = program, job._replace(id=moved[job.id])
        elif job.life is not Life.DEAD:  # that process has gone on to another conversation
            by_id[job.id] = program, job
    return list(by_id.values())
