"""Works out the commit that a merge, squash or rebase leads to. No ref, index or file is touched,
so whatever goes wrong here leaves nothing half done."""

import os
from enum import StrEnum
from typing import NamedTuple

from veery.model.errors import Refused
from veery.system.git import Git
from veery.worktrees import squashes
from veery.worktrees.topic import Topic


class MergeMode(StrEnum):
    MERGE = "merge"
    SQUASH = "squash"
    REBASE = "rebase"


class Result(NamedTuple):
    old: str  # where the base stands
    tip: str  # what is merged into it
    new: str  # where the base is to go; `old` if it has everything
    is_rewritten: bool = False  # `new` holds the changes of `tip`, and not its commits


class Conflict(Refused):
    code = "conflict"

    def __init__(self, base: str, files: list[str]) -> None:
        listed = "".join(f"\n  {name}" for name in files)
        super().__init__(
            f"the changes conflict with {base}, so nothing was merged:{listed}",
            f"Merge {base} in the worktree and resolve them there, or ask the agent to.",
            files=files,
        )
        self.files = files


class RebaseDiffers(Refused):
    code = "rebase_differs"

    def __init__(self, base: str, files: list[str]) -> None:
        listed = "".join(f"\n  {name}" for name in files)
        super().__init__(
            f"a rebase onto {base} would not give the files that a merge gives:{listed}",
            "A rebase drops what was changed within a merge commit. Merge, or pass --squash.",
            files=files,
        )
        self.files = files


def compute(topic: Topic, mode: MergeMode, message: str | None = None, tip: str = "HEAD") -> Result:
    """In every mode, `new` has the tree of the merge. `message` is for a squash."""
    git, base, branch = topic.git, topic.base_name, topic.checkout.branch or "HEAD"
    old, tip, old_tree, tree = git.run(
        "rev-parse", topic.base, tip, f"{topic.base}^{{tree}}", f"{tip}^{{tree}}"
    ).split()
    if (fork := git.merge_base(old, tip)) is None:
        raise Refused(
            f"{branch} has no history in common with {base}", "Name its base with --base."
        )
    if fork == tip:
        return Result(old, tip, old)
    if fork == old and mode is not MergeMode.SQUASH:
        return Result(old, tip, tip)
    ours = old if fork == old else squashes.as_merged(git, old, tip)
    if ours != old and git.merge_base(ours, tip) == tip:
        return Result(old, tip, old)
    tree = tree if fork == old else _merged_tree(git, ours, tip, base)
    if mode is MergeMode.MERGE:
        merge = commit(git, tree, [old, tip], f"Merge branch '{branch}' into {base}")
        return Result(old, tip, merge)
    if mode is MergeMode.SQUASH:
        message = message or summary(git, f"{ours}..{tip}", f"Squash branch '{branch}'")
        new = old if tree == old_tree else commit(git, tree, [old], message)
    else:
        new = _replayed(git, old, f"{ours}...{tip}", base)
        if differing := git.fields("diff-tree", "-r", "-z", "--name-only", new, tree):
            raise RebaseDiffers(base, differing)
    return Result(old, tip, new, is_rewritten=new != old)


def _merged_tree(git: Git, ours: str, theirs: str, base: str) -> str:
    tree, conflicts = git.trial_merge(ours, theirs)
    if conflicts:
        raise Conflict(base, conflicts)
    return tree


def summary(git: Git, span: str, title: str) -> str:
    """The message of the only commit, or else the title and the subjects of all."""
    log = ("log", "-z", "--reverse", "--no-merges", "--encoding=UTF-8", "--format=%B")
    messages = git.fields(*log, span, "--")
    if len(messages) == 1:
        return messages[0]
    subjects = (message.partition("\n")[0] for message in messages)
    return f"{title}\n\n" + "".join(f"* {subject}\n" for subject in subjects)


def commit(git: Git, tree: str, parents: list[str], message: str) -> str:
    """A commit in the user's name, signed if theirs are."""
    signed = git.config("--bool", "commit.gpgSign") == "true"
    options = [*(word for parent in parents for word in ("-p", parent)), *["-S"] * signed]
    text = os.fsencode(message.rstrip() + "\n")
    return git.line("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *options, tree, stdin=text)


def _replayed(git: Git, onto: str, span: str, base: str) -> str:
    """As `git rebase` does it: without merges, and without commits that have become empty."""
    order = ("--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only")
    shown = ("-z", "--encoding=UTF-8", "--date=raw", "--format=%H %T %P%n%an%n%ae%n%ad%n%B")
    (tree,) = git.trees(onto)
    for entry in git.fields("log", *order, *shown, span, "--"):
        hashes, name, email, date, message = entry.split("\n", 4)
        picked, own_tree, *parents = hashes.split()
        # With that commit's parent as its own, the merge with it is a cherry-pick.
        merged = _merged_tree(git, git.scratch_commit(tree, *parents), picked, base)
        if merged != tree or git.trees(*parents) == [own_tree]:
            author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
            onto, tree = commit(Git(git.folder, author), merged, [onto], message), merged
    return onto
