"""Merges an agent's work, and cleans up after it."""

from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.errors import Refused, VeeryError
from veery.operations import clean
from veery.operations.clean import Cleaned
from veery.store import workers as store
from veery.system.checkout import locate
from veery.worktrees import remove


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
            return clean.clean(worker.id)
    checkout = locate(worktree)
    if checkout.git_dir == checkout.common_dir:
        raise Refused(f"{worktree} is the main worktree, which is never removed")
    clean.require_unused(worktree, scan_fleet())
    removed, notes = remove.remove(worktree, checkout.project_path, ignored=False, force=False)
    return Cleaned(worktree if removed else None, notes)
