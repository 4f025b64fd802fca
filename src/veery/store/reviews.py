"""The comments that have not been sent yet, and what was last reviewed."""

from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.comments import Comment
from veery.store.format import Format
from veery.system import paths

FOLDER = "reviews"


class Review(NamedTuple):
    comments: tuple[Comment, ...] = ()
    snapshot: str = ""  # of the diff that was last reviewed


FORMAT = Format(FOLDER + "/{key}.json", Review, lock="reviews", durable=True)


def key(agent: Agent) -> str:
    """A worker's review lasts through a respawn, and any other agent's stays with its worktree."""
    return paths.key(agent.id if agent.worker else f"{agent.host}:{agent.worktree or agent.cwd}")
