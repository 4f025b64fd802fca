"""Sets a worktree's message."""

import time

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError
from veery.model.text import one_line
from veery.sharing import activity, mirror, store
from veery.sharing.activity import LONGEST_BROADCAST, Activity, Kept
from veery.sharing.store import Warn


def broadcast(place: Checkout, message: str, warn: Warn) -> Activity:
    """An empty message clears it. If a team is joined, a sync is then due."""
    text = one_line(message, LONGEST_BROADCAST)
    if len(" ".join(message.split())) > LONGEST_BROADCAST:
        warn(f"the message is cut to {LONGEST_BROADCAST} characters")

    def replace(kept: Kept) -> Kept:
        return kept._replace(
            activity=kept.activity._replace(broadcast=text, updated_at=time.time())
        )

    if not text and not (present := activity.read(place, warn)).broadcast:
        return present
    result = activity.change(place, replace, warn)
    if text:
        mirror.opt_in(place, warn)
    if mirror.is_opted_in(place):
        mirror.write(place, warn)
    if store.has(repository := store.repository(place), store.JOINED):
        store.write(repository, store.URGENT, {})
    return result


def announce(place: Checkout, message: str, warn: Warn) -> Activity:
    """The watcher syncs, so that nobody waits for the network. While it is held, this does."""
    result = broadcast(place, message, warn)
    if not store.has(store.repository(place), store.URGENT):
        return result
    from veery.watcher import control

    control.ensure()
    if control.is_held():
        from veery.overview.fleet import current_fleet
        from veery.sharing.team.sync import sync

        try:
            sync(place, current_fleet().agents, warn)
        except VeeryError as error:
            warn(f"the team has not got it yet: {error.cause}")
    return result
