"""Finds the commits that a base has only as a squash, which git itself does not remember.

Without that, a second merge of the branch would start from before the first. What the branch has
deleted since would then stay in the base, with no conflict.
"""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from veery.store.format import Format
from veery.system.git import SLOW_S, Git, GitError

_MAX_RECORDED = 1000
_MAX_COMMITS = 100
_MAX_FORMER = 30  # entries of the worktree's reflog
_MAX_TRIALS = 100


class _Squashes(NamedTuple):
    # By each commit that veery has made, those that it stands for, newest first.
    commits: Mapping[str, tuple[str, ...]] = MappingProxyType({})


class _Commit(NamedTuple):
    hash: str
    tree: str
    parents: list[str]
    names: set[str]  # that it changes


_FORMAT = Format("{key}/veery-squashes.json", _Squashes, durable=True)


def _folder(git: Git) -> str:
    return git.line("rev-parse", "--path-format=absolute", "--git-common-dir")


def record(git: Git, old: str, new: str, tip: str) -> None:
    """Note that a squash or a rebase from `old` to `new` holds all of `tip`.

    The commits before `tip` count if that is amended or reset later. Hold `metadata.changing`.
    """
    held = git.run("rev-list", "--topo-order", f"-{_MAX_COMMITS}", f"{old}..{tip}", "--").split()
    known = (_FORMAT.load(folder := _folder(git)) or _Squashes()).commits
    _FORMAT.save(_Squashes(dict([*known.items(), (new, tuple(held))][-_MAX_RECORDED:])), folder)


def as_merged(git: Git, base: str, tip: str) -> str:
    """A commit like `base`, in whose history each squash of `tip`'s commits is a real merge."""
    if not (landed := _log(git, f"{tip}..{base}", "--no-merges")):
        return base
    # What was squashed may have been amended since.
    former = git.attempt("rev-list", "-g", f"-{_MAX_FORMER}", "HEAD", "--").out.split()
    own = _log(git, f"{base}..{tip}", "--diff-merges=first-parent", *dict.fromkeys(former))
    found = dict(_squashes(git, landed, own)) if own else {}
    held = [commit for squash, commit in found.items() if not _is_reverted(git, squash, base)]
    return _with_parents(git, base, held)


def holds(git: Git, base: str, tip: str) -> bool:
    """Whether the base has all of `tip`: by a merge, a squash, or the same changes."""
    if (fork := git.merge_base(base, tip)) in (None, tip):
        return fork == tip
    if git.merge_base(ours := as_merged(git, base, tip), tip) == tip:
        return True
    try:
        merged, conflicts = git.trial_merge(ours, tip)
    except GitError:
        return False
    at_tip, at_fork, at_base = git.trees(tip, str(fork), base)
    return not conflicts and merged == at_base and at_tip != at_fork


def _with_parents(git: Git, commit: str, others: list[str]) -> str:
    parents = dict.fromkeys([commit, *others])
    return git.scratch_commit(f"{commit}^{{tree}}", *parents) if others else commit


def _log(git: Git, span: str, *options: str) -> list[_Commit]:
    """Oldest first. No file's name begins with a slash."""
    shown = ("-z", "--name-only", "--no-renames", "--topo-order", "--reverse", "--format=/%H %T %P")
    commits: list[_Commit] = []
    for field in git.fields("log", *shown, *options, span, "--", timeout_s=SLOW_S):
        if field.startswith("/"):
            commit, tree, *parents = field[1:].split()
            commits.append(_Commit(commit, tree, parents, set()))
        elif field:
            commits[-1].names.add(field.removeprefix("\n"))
    return commits


def _squashes(git: Git, landed: list[_Commit], own: list[_Commit]) -> Iterator[tuple[str, str]]:
    """Each squash, and the commit that it stands for. One that veery has no record of was made by
    hand or by a forge, or has been rewritten. It is known by having just the tree of that merge."""
    recorded = (_FORMAT.load(_folder(git)) or _Squashes()).commits
    first_touched = {name: at for at, c in reversed([*enumerate(own)]) for name in c.names}
    hashes, trials = [commit.hash for commit in own], iter(range(_MAX_TRIALS))
    found: list[str] = []
    for commit in landed:
        tip = next((one for one in recorded.get(commit.hash, ()) if one in hashes), None)
        may_be_one = commit.parents and commit.names and commit.names <= first_touched.keys()
        if may_be_one and commit.hash not in recorded:
            earliest = max(first_touched[name] for name in commit.names)
            left = [one for one in reversed(hashes[earliest:]) if one not in found]
            ours = _with_parents(git, commit.parents[0], found)
            tried = (one for one, _ in zip(left, trials, strict=False))
            tip = next((t for t in tried if git.trial_merge(ours, t) == (commit.tree, [])), None)
        if tip:
            found.append(tip)
            yield commit.hash, tip


def _is_reverted(git: Git, commit: str, base: str) -> bool:
    """After `git revert`, the next merge is to bring the whole branch again."""
    grep = f"--grep=This reverts commit {commit}"
    reverts = git.run("rev-list", grep, f"{commit}..{base}", "--").split()
    return any(not _is_reverted(git, revert, base) for revert in reverts)
