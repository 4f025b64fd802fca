"""Shows an agent's work, merges it, and cleans up after it."""

from typing import NamedTuple

from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.codec import to_json
from veery.model.errors import Refused, VeeryError
from veery.model.loose import Json
from veery.operations.clean import Cleaned, clean, require_unused
from veery.remote.ssh import call
from veery.store import workers as store
from veery.system.checkout import locate
from veery.worktrees import changes
from veery.worktrees.changes import Diff
from veery.worktrees.merge import Merged, MergeMode
from veery.worktrees.merge import merge as merge_worktree
from veery.worktrees.remove import remove

__all__ = ["Diff", "MergeMode", "MergeResult", "NotCleaned", "diff", "merge"]


class MergeResult(NamedTuple):
    merged: Merged
    cleaned: Cleaned | None = None

    def json(self) -> Json:
        return {**self.merged._asdict(), "cleaned": self.cleaned is not None}

    def describe(self) -> str:
        worktree, branch, base, commit, changed = self.merged
        name = branch or worktree
        done = f"merged {name} into {base} ({commit[:7]})"
        done = done if changed else f"{base} has all of {name}"
        return f"{done}\n{self.cleaned.describe('cleaned', name)}" if self.cleaned else done


class NotCleaned(VeeryError):
    """The merge was made, and the worktree stays. The code and data are those of the cause."""

    def __init__(self, result: MergeResult, error: VeeryError) -> None:
        super().__init__(f"merged, but not cleaned: {error.cause}", error.fix, code=error.code)
        self.data = error.data | {"merged": to_json(result.merged)}
        self.result, self.exit_code = result, error.exit_code


def _folder(target: Agent | str) -> str:
    if isinstance(target, str):
        return target
    if folder := (target.worker and target.worker.worktree) or target.cwd:
        return folder
    raise VeeryError(f"veery does not know the folder of {target.name}")


def diff(target: Agent | str, base: str = "") -> Diff:
    """All changes in an agent's worktree, or in the one at a path, against its base."""
    if isinstance(target, Agent) and target.host:
        return call(target, Diff, "diff", f"--base={base}")
    return changes.diff(_folder(target), base)


def merge(
    target: Agent | str,
    *,
    base: str = "",
    message: str | None = None,
    mode: MergeMode = MergeMode.MERGE,
    then_clean: bool = False,
) -> MergeResult:
    """Bring the work to its base. With a `message`, what is not committed is committed first."""
    if isinstance(target, Agent) and target.host:
        options = [f"--base={base}", *[f"--{mode}"] * (mode is not MergeMode.MERGE)]
        options += [f"--commit={message}"] * (message is not None) + ["--clean"] * then_clean
        merged = call(target, Merged, "merge", *options)
        return MergeResult(merged, Cleaned(merged.worktree) if then_clean else None)
    merged = merge_worktree(_folder(target), base, message, mode)
    try:
        return MergeResult(merged, _clean_worktree(merged.worktree) if then_clean else None)
    except VeeryError as error:
        raise NotCleaned(MergeResult(merged), error) from None


def _clean_worktree(worktree: str) -> Cleaned:
    """Remove a worktree, with its worker if it has one."""
    for worker in store.read_all():
        if worker.worktree == worktree:
            return clean(worker.id)
    checkout = locate(worktree)
    if checkout.git_dir == checkout.common_dir:
        raise Refused(f"{worktree} is the main worktree, which is never removed")
    require_unused(worktree, scan_fleet())
    removed, notes = remove(worktree, checkout.project_path)
    return Cleaned(worktree if removed else None, notes)
