"""Sets a worktree's message, and takes it to the team. Others wait for it, so it stays light."""

import time

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError, Warn, ignore
from veery.model.sharing import Activity
from veery.model.text import one_line
from veery.sharing import activity, mirror, store
from veery.sharing.activity import MAX_BROADCAST, Stored


def broadcast(place: Checkout, message: str, warn: Warn = ignore) -> Activity:
    """Replace the message. An empty one clears it."""
    text = one_line(message, MAX_BROADCAST)
    if len(" ".join(message.split())) > MAX_BROADCAST:
        warn(f"the message is cut to {MAX_BROADCAST} characters")

    def replace(kept: Stored) -> Stored:
        changed = kept.activity._replace(broadcast=text, updated_at=time.time())
        return kept._replace(activity=changed)

    if not text and not (present := activity.read(place, warn)).broadcast:
        return present.aged(time.time())
    result = activity.change(place, replace, warn)
    if text:
        mirror.opt_in(place, warn)
    if mirror.is_opted_in(place):
        mirror.write(place, warn)
    if store.has(repository := place.repository, store.JOINED):
        store.write(repository, store.URGENT, {})
        _sync_soon(place, warn)
    return result


def _sync_soon(place: Checkout, warn: Warn) -> None:
    """The watcher syncs, so that nobody waits for the network. While it is stopped, this does."""
    from veery.watcher import control

    control.ensure()
    if control.is_held():
        from veery.overview.fleet import current_fleet
        from veery.sharing.team.sync import sync

        try:
            sync(place, current_fleet().agents, warn)
        except VeeryError as error:
            warn(f"the team has not got it yet: {error.cause}")
