"""Keeps a reviewer's comments on an agent's work, and sends them."""

from collections.abc import Callable, Sequence

from veery.model.agent import Agent
from veery.model.comments import Comment, prompt
from veery.operations.send import Sent, send_or_raise
from veery.store import reviews
from veery.store.reviews import Review

__all__ = ["Review", "load", "mark_reviewed", "replace_comment", "send_comments"]


def load(agent: Agent) -> Review:
    return reviews.FORMAT.read(reviews.key(agent)) or Review()


def _change(agent: Agent, change: Callable[[Review], Review]) -> None:
    reviews.FORMAT.update(lambda review: change(review or Review()), reviews.key(agent))


def _without(review: Review, gone: Sequence[Comment | None]) -> tuple[Comment, ...]:
    return tuple(comment for comment in review.comments if comment not in gone)


def replace_comment(agent: Agent, old: Comment | None, new: Comment | None) -> None:
    """Add, reword or delete one."""
    added = [new] if new else []
    _change(agent, lambda review: review._replace(comments=(*_without(review, [old]), *added)))


def mark_reviewed(agent: Agent, snapshot: str, sent: Sequence[Comment] = ()) -> None:
    _change(agent, lambda review: Review(_without(review, sent), snapshot or review.snapshot))


def send_comments(
    agent: Agent, comments: dict[Comment, Comment], snapshot: str, *, force: bool = False
) -> Sent:
    """Send them as one prompt, which ends the review. They stay unless the agent has it.

    `comments` gives for each stored one the same with the numbers that its lines have now.
    """
    sent = send_or_raise(agent, prompt(comments.values()), force=force)
    mark_reviewed(agent, snapshot, list(comments))
    return sent
