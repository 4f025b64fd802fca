"""A topic is a worktree with its base. Both are the recorded ones: neither has a fallback."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.errors import Refused, VeeryError
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system.checkout import locate
from veery.system.git import Git
from veery.worktrees import metadata

_BY_PATH = "Name a worktree by its path instead."


class Topic(NamedTuple):
    checkout: Checkout
    base: str  # a full ref, or a commit

    @property
    def path(self) -> str:
        return self.checkout.worktree

    @property
    def git(self) -> Git:
        return Git(self.path)

    @property
    def base_name(self) -> str:
        return short(self.base)

    def onto_local_branch(self) -> "Topic":
        """With the branch that work is merged into as its base: `main` for `origin/main`."""
        if not (base := local_branch(self.git, self.base)):
            raise VeeryError(
                f"the base {self.base_name} is no local branch, so nothing can be merged into it",
                "Name the branch with --base.",
            )
        return self._replace(base=base)


class WorktreeGone(Refused):
    code = "worktree_gone"


def short(ref: str) -> str:
    return ref.split("/", 2)[-1] if ref.startswith("refs/") else ref[:12]


def local_branch(git: Git, base: str) -> str:
    """Empty for a base that has none."""
    if base.startswith("refs/remotes/"):
        return git.full_name(f"refs/heads/{base.split('/', 3)[-1]}")
    return base if base.startswith("refs/heads/") else ""


def at(folder: str, base: str = "", recorded: str = "") -> Topic:
    """The topic of any folder. `base` is the user's choice, and `recorded` that of a worker."""
    if not os.path.isdir(folder):
        raise VeeryError(f"the folder {folder} does not exist")
    checkout = locate(folder)
    if checkout.git_dir is None:
        raise VeeryError(f"{folder} is in no git worktree")
    if metadata.is_unfilled(checkout.worktree):
        raise WorktreeGone(f"the files of {checkout.worktree} have not been checked out")
    git = Git(checkout.worktree)
    if base:
        if (commit := git.commit(base)) is None:
            raise VeeryError(f"the base {base} is no branch, tag or commit of this repository")
        return Topic(checkout, git.full_name(base) or commit)
    note = metadata.read(checkout.worktree)
    recorded = (note and note.base) or recorded
    return Topic(checkout, follow(git, recorded) if recorded else _usual_base(git, checkout))


def of_agent(agent: Agent, worker: Worker | None, base: str = "") -> Topic:
    if worker is None:
        if not agent.cwd:
            raise VeeryError(f"veery does not know the folder of {agent.name}")
        return at(agent.cwd, base)
    folder = worktree_of(worker)
    return at(folder or agent.cwd or worker.cwd, base, worker.base if folder else "")


def worktree_of(worker: Worker) -> str:
    """The worktree that was made for a worker, or by its agent. Empty if there never was one."""
    if worker.pending:
        fix = "`veery queue` says what it waits for."
        raise Refused(f"{worker.name} has not started, so it has no work", fix, code="not_started")
    own = worker.agent_worktree
    if worker.worktree:
        folder = followed(worker).worktree
        if own not in ("", folder) and os.path.isdir(own):
            cause = f"{worker.name} was given {folder}, and has also worked in {own}"
            raise Refused(cause, _BY_PATH, code="two_worktrees")
        if not is_its_own(worker._replace(worktree=folder)):
            cause = f"the worktree of {worker.name} has been removed: {folder}"
            raise WorktreeGone(cause, _BY_PATH)
    else:
        folder = own
    if folder and not os.path.exists(f"{folder}/.git"):
        fix = "If it was moved, run `git worktree repair` in its new place."
        raise WorktreeGone(f"the worktree of {worker.name} is no longer at {folder}", fix)
    return folder


def is_its_own(worker: Worker) -> bool:
    """Someone may have removed a worker's worktree, and made another in its place."""
    return metadata.made_for(worker.id, worker.project, worker.worktree) == worker.worktree


def followed(worker: Worker) -> Worker:
    """The worker, with its folders where `git worktree move` has taken them."""
    folder = worker.worktree and metadata.made_for(worker.id, worker.project, worker.worktree)
    if not folder or folder == worker.worktree:
        return worker
    cwd = os.path.normpath(os.path.join(folder, os.path.relpath(worker.cwd, worker.worktree)))
    with suppress(VeeryError, OSError):
        store.update(worker.id, worktree=folder, cwd=cwd, agent_worktree="")
    return worker._replace(worktree=folder, cwd=cwd, agent_worktree="")


def follow(git: Git, base: str) -> str:
    """A recorded base under its present name."""
    if git.commit(base):
        return base
    pattern = f"--grep-reflog=Branch: renamed {base} to "
    log = git.attempt("log", "-g", "--branches", "--fixed-strings", pattern, "--format=%gD").out
    names = {re.sub(r"@\{.*", "", line).removeprefix("refs/heads/") for line in log.split()}
    if len(names) != 1:
        fix = "Name the branch with --base."
        raise Refused(f"the base {short(base)} no longer exists", fix, code="base_gone")
    return f"refs/heads/{names.pop()}"


def _usual_base(git: Git, checkout: Checkout) -> str:
    """For a worktree of which nothing is recorded: the main worktree's branch, or the default."""
    main = Git(checkout.worktree, {"GIT_DIR": checkout.common_dir or ""})
    if checkout.is_linked and (found := main.full_name("HEAD")):
        return found
    default = git.full_name("refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
    candidates = (f"refs/heads/{name}" for name in (default, "main", "master") if name)
    if found := next(filter(git.commit, candidates), ""):
        return found
    if (head := git.commit("HEAD")) is None:
        raise VeeryError(f"the repository of {checkout.worktree} has no commit yet")
    return git.full_name("HEAD") or head
