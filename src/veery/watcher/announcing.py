"""A broadcast, with the sync that takes it to the team."""

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError
from veery.sharing import shelf
from veery.sharing.activity import Activity
from veery.sharing.broadcasting import broadcast
from veery.sharing.shelf import Warn


def announce(place: Checkout, message: str, warn: Warn) -> Activity:
    """The watcher syncs, so that nobody waits for the network. While it is held, this does."""
    result = broadcast(place, message, warn)
    if not shelf.has(shelf.repository(place), shelf.URGENT):
        return result
    from veery.watcher import control

    control.ensure()
    if control.is_held():
        from veery.overview.current import current
        from veery.sharing.team.syncing import sync

        try:
            sync(place, current().agents, warn)
        except VeeryError as error:
            warn(f"the team has not got it yet: {error.cause}")
    return result
