"""Merges an agent's work, and cleans up after it."""

from veery.fleet.gather import gather
from veery.model.agent import Agent
from veery.model.errors import Refused, VeeryError
from veery.store import workers as store
from veery.system.checkout import locate
from veery.workers import cleaning
from veery.workers.cleaning import Cleaned
from veery.workers.worktrees import removing


def folder_of(target: Agent | str) -> str:
    """For `changes.diff` and `merging.merge`."""
    if isinstance(target, str):
        return target
    if folder := (target.worker or {}).get("worktree") or target.cwd:
        return str(folder)
    raise VeeryError(f"veery does not know the folder of {target.name}")


def clean_worktree(worktree: str) -> Cleaned:
    """With its worker, if it has one. Raises Refused like `cleaning.clean`."""
    for worker in store.read_all()[0]:
        if worker.worktree == worktree:
            return cleaning.clean(worker.id)
    checkout = locate(worktree)
    if checkout.git_dir == checkout.common_dir:
        raise Refused(f"{worktree} is the main worktree, which is never removed")
    cleaning.require_unused(worktree, gather())
    removed, notes = removing.remove(worktree, checkout.project_path, ignored=False, force=False)
    return Cleaned(worktree if removed else None, notes)
