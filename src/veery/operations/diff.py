"""Shows an agent's work."""

from collections.abc import Sequence

from veery.model.agent import Agent
from veery.operations.topics import topic_of
from veery.remote.ssh import call
from veery.worktrees import changes
from veery.worktrees.changes import Change, Diff

__all__ = ["Change", "Diff", "diff"]


def diff(
    target: Agent | str,
    base: str = "",
    *,
    paths: Sequence[str] = (),
    since: str = "",
    quick: bool = False,
) -> Diff:
    """All changes in an agent's worktree, or in the one at a path, against its base.

    `paths` are git's pathspecs, from the top of the worktree. `since` is an earlier `snapshot`.
    """
    if isinstance(target, Agent) and target.host:
        words = [f"./{path}" if path.startswith("-") else path for path in paths]
        words += [f"--base={base}", *[f"--since={since}"] * bool(since)]
        return call(target, Diff, "diff", *words)
    return changes.diff(topic_of(target, base), paths, since, quick=quick)
