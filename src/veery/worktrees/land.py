"""The git steps of a landing. The base moves only to a commit that has just passed the check."""

import os
from collections.abc import Iterable, Sequence

from veery.model.errors import Refused, Warn
from veery.system.signals import uninterrupted
from veery.worktrees import checks, merge, metadata, records
from veery.worktrees.checks import Checked, Recipe
from veery.worktrees.losses import in_progress
from veery.worktrees.merge import BaseMoved
from veery.worktrees.result import Conflict, MergeMode, Result, commit, compute
from veery.worktrees.state import has_committed
from veery.worktrees.topic import Topic
from veery.worktrees.uncommitted import uncommitted


def commit_rest(topic: Topic, message: str, conflicts: Sequence[str]) -> bool:
    """Commit what is left, and return whether there was any. If the agent was asked to resolve
    `conflicts`, this finishes its merge, or raises Conflict if it has not done so."""
    git = topic.git
    if conflicts and (begun := [loss.what for loss in in_progress(topic.path)]):
        unmerged = git.fields("diff-files", "-z", "--name-only", "--diff-filter=U")
        _require_resolved(topic, unmerged)
        if begun != ["a merge"] or not all(_had_markers(topic, name) for name in unmerged):
            raise Conflict(topic.base_name, list(dict.fromkeys([*unmerged, *conflicts])))
        merge.conclude_merge(topic)
    merge.require_no_operation(topic.path)
    _require_resolved(topic, conflicts)
    loose = uncommitted(git)
    merge.commit_all(topic, loose, message)
    return bool(loose.work)


def _content(path: str) -> bytes | None:
    if not os.path.isfile(path) or os.path.islink(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _had_markers(topic: Topic, name: str) -> bool:
    """A conflict over a binary or a deleted file has none: only `git add` says it is resolved."""
    stages = topic.git.fields("--literal-pathspecs", "ls-files", "-z", "--unmerged", "--", name)
    both_sides = {"2", "3"} <= {row.split()[2] for row in stages}
    drivers = topic.git.fields("check-attr", "-z", "merge", "filter", "--", name)[2::3]
    is_plain = set(drivers) == {"unspecified"}
    return both_sides and is_plain and b"\0" not in (_content(f"{topic.path}/{name}") or b"\0")


def _require_resolved(topic: Topic, names: Iterable[str]) -> None:
    texts = {name: b"\n" + (_content(f"{topic.path}/{name}") or b"") for name in names}
    if marked := [n for n, text in texts.items() if b"\n<<<<<<< " in text or b"\n>>>>>>> " in text]:
        raise Conflict(topic.base_name, marked)


def checked_result(
    topic: Topic,
    mode: MergeMode,
    message: str | None,
    recipe: Recipe,
    report: Warn,
    *,
    moves_base: bool = True,
) -> tuple[Result, Checked | None]:
    result = compute(topic, mode, message)
    require_work(topic, result)
    if not recipe.check or result.new == result.old:
        return result, None
    if moves_base:
        merge.require_room(topic, result)
    with checks.only_check_of(topic, report):
        return result, checks.run(topic, recipe, result.new, report, result.tip, result.old)


def require_work(topic: Topic, result: Result) -> None:
    """An agent that has changed nothing may have a question, and is not to be ended as landed."""
    git = topic.git
    is_behind = result.new == result.old and git.merge_base(result.old, result.tip) == result.tip
    if is_behind and not has_committed(git):
        cause = f"there is nothing to land: no work has been done in {topic.path}"
        raise Refused(cause, "`veery delete` ends a worker.", code="nothing_to_land")


def land(
    topic: Topic,
    mode: MergeMode,
    message: str | None,
    recipe: Recipe,
    report: Warn,
) -> tuple[Result, Checked | None]:
    """Move the base, unless the check fails."""
    queue = records.lock("base", f"{topic.checkout.repository}/{topic.base}")
    with checks.waiting_for([queue], f"another landing on {topic.base_name}", report):
        while True:
            result, checked = checked_result(topic, mode, message, recipe, report)
            if checked and not checked.passed:
                return result, checked
            try:
                with metadata.changing(topic.checkout.project_path), uninterrupted():
                    merge.advance(topic, result)
                return result, checked
            except BaseMoved:
                report(f"{topic.base_name} has moved meanwhile; starting again")


def catch_up(topic: Topic, result: Result, mode: MergeMode, warn: Warn) -> bool:
    """Bring the base into the worktree, so that its agent sees what was checked."""
    git = topic.git
    if git.merge_base(result.old, result.tip) == result.old:
        return True
    new = result.new
    if mode is not MergeMode.REBASE:
        text = f"Merge branch '{topic.base_name}' into {topic.checkout.branch}"
        new = commit(git, f"{new}^{{tree}}", [result.tip, result.old], text)
    merge.move_branch(topic, result._replace(new=new), warn)
    return git.commit("HEAD") == new
