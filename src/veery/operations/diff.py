"""Shows an agent's work."""

from collections.abc import Sequence

from veery.model.agent import Agent
from veery.operations.topics import topic_of
from veery.remote.ssh import call
from veery.worktrees import changes
from veery.worktrees.changes import Diff

__all__ = ["Diff", "diff"]


def diff(target: Agent | str, base: str = "", *, paths: Sequence[str] = ()) -> Diff:
    """All changes in an agent's worktree, or in the one at a path, against its base.

    `paths` are git's pathspecs, from the top of the worktree.
    """
    if isinstance(target, Agent) and target.host:
        return call(target, Diff, "diff", f"--base={base}", *(f"./{path}" for path in paths))
    return changes.diff(topic_of(target, base), paths)
