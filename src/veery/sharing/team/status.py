"""The team as last synced, in the form that commands and tools report."""

from veery.model.checkout import Checkout
from veery.model.loose import Json
from veery.model.times import iso
from veery.sharing import store
from veery.sharing.store import Warn
from veery.sharing.team import members, membership


def status(place: Checkout, now: float, warn: Warn) -> Json:
    """It reads only the cache, so it is as quick offline."""
    repository = store.repository(place)
    joined, team = membership.load(repository, warn), members.cached(repository, warn)
    for warning in team.warnings:
        warn(warning)
    return {
        "project": place.project,
        "joined": joined is not None,
        "name": joined and joined.name,
        "remote": joined and joined.remote,
        "branch": joined and joined.branch,
        "synced_at": iso(team.synced_at),
        "age_seconds": team.synced_at and max(int(now - team.synced_at), 0),
        "error": team.error or None,
        "members": [member.shown(now) for member in team.members],
    }
