"""Sets a worktree's message."""

import time

from veery.model.checkout import Checkout
from veery.model.text import one_line
from veery.sharing import activity, mirror, shelf
from veery.sharing.activity import LONGEST_BROADCAST, Activity, Kept
from veery.sharing.shelf import Warn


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
    if shelf.has(repository := shelf.repository(place), shelf.JOINED):
        shelf.write(repository, shelf.URGENT, {})
    return result
