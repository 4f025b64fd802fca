"""Whether a repository has joined a team, and under which name."""

import os
from typing import NamedTuple

from veery.model import loose
from veery.model.checkout import Checkout
from veery.model.errors import Warn
from veery.sharing import store, worktrees
from veery.system import checkout


class Membership(NamedTuple):
    name: str
    remote: str
    branch: str
    url: str  # as it is shared
    folder: str  # the worktree in which it was joined


def load(repository: str, warn: Warn) -> Membership | None:
    stored = store.read(repository, store.JOINED, warn)
    found = Membership(*(loose.text(stored, key) for key in Membership._fields))
    return found if found.name and found.remote and found.branch else None


def everywhere(warn: Warn) -> list[tuple[Checkout, Membership]]:
    """The repositories that have joined and still exist."""
    found = []
    for repository in store.subjects(store.JOINED):
        if joined := load(repository, warn):
            places = map(checkout.locate, _folders(repository, joined))
            if place := next((each for each in places if each.common_dir == repository), None):
                found.append((place, joined))
    return found


def _folders(repository: str, joined: Membership) -> list[str]:
    if os.path.basename(repository) == ".git":
        return [os.path.dirname(repository)]
    bare = Checkout("", repository, repository, None, repository, repository)
    return [joined.folder, *(each.worktree for each in worktrees.of(bare))]
