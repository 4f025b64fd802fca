"""Tells the history which project and branch a conversation was held in."""

from functools import cache
from typing import TYPE_CHECKING

from veery.history.update import Placer
from veery.model.errors import ignore
from veery.system.checkout import locate

if TYPE_CHECKING:
    from veery.worktrees.archive import Removed


def placer() -> Placer:
    """Where a log names no branch, its worktree's stands in. The main checkout's changes often."""

    @cache
    def removed() -> "list[Removed]":
        from veery.worktrees.archive import REMOVED

        return list(REMOVED.load_all(ignore).values())

    def place(cwd: str, at: float) -> tuple[str, str]:
        from veery.worktrees.archive import removed_from

        if gone := removed_from(cwd, at, removed()):
            return gone.project, gone.branch
        checkout = located(cwd)
        return checkout.project_path, (checkout.branch or "") * checkout.is_linked

    located = cache(locate)
    return place
