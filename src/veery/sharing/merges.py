"""Tries out the merge of each two worktrees that have changed the same file.

The number of git's processes grows with the worktrees, and not with their pairs. The verdicts are
kept, so a pair is tried again only when one of the two has changed.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError, Warn
from veery.sharing import changes
from veery.sharing.changes import AT_ONCE, WorktreeChanges
from veery.sharing.store import MIRROR
from veery.store.format import Format
from veery.system import paths
from veery.system.git import Git

Verdicts = dict[str, bool | None]  # by path: whether it would conflict; None if that was not tried


class _Pair(NamedTuple):
    one: WorktreeChanges
    other: WorktreeChanges
    base: str


class _Tried(NamedTuple):
    works: tuple[str, ...]  # by their digests; all their pairs have been looked at
    verdicts: dict[str, dict[str, bool | None]]  # of those that overlap, by both digests


_FORMAT = Format("cache/merges-{key}.v{version}.json", _Tried, cached=True, limit=64 << 20)


def _key(one: WorktreeChanges, other: WorktreeChanges) -> str:
    return one.digest + other.digest


def of_all(
    place: Checkout, works: Sequence[WorktreeChanges], warn: Warn
) -> Iterator[tuple[WorktreeChanges, WorktreeChanges, Verdicts]]:
    """Each two that overlap, with their files."""
    before = _FORMAT.load(paths.key(place.repository)) or _Tried((), {})
    pairs, known = list(combinations(works, 2)), set(before.works)
    verdicts = {key: found for pair in pairs if (found := before.verdicts.get(key := _key(*pair)))}
    if new := [pair for pair in pairs if not {pair[0].digest, pair[1].digest} <= known]:
        verdicts |= _look_at(place, new, warn)
        if not any(None in found.values() for found in verdicts.values()):
            with suppress(OSError, VeeryError):
                tried = _Tried(tuple(work.digest for work in works), verdicts)
                _FORMAT.save(tried, paths.key(place.repository))
    return ((*pair, verdicts[_key(*pair)]) for pair in pairs if verdicts.get(_key(*pair)))


def _look_at(
    place: Checkout, new: list[tuple[WorktreeChanges, WorktreeChanges]], warn: Warn
) -> dict[str, Verdicts]:
    common_dir = place.common_dir or ""
    forks = changes.forks(common_dir, frozenset(w.head for pair in new for w in pair if w.head))
    bases = ((pair, forks.get(frozenset(work.head for work in pair))) for pair in new)
    related = [_Pair(*pair, base) for pair, base in bases if base]
    spans = {(pair.base, work.head) for pair in related for work in pair[:2]}
    committed, shared = changes.between(changes.repository(common_dir), spans), {}
    for pair in related:
        ours, theirs = (committed[pair.base, w.head] | w.uncommitted for w in pair[:2])
        if names := (ours & theirs) - {MIRROR}:
            shared[pair] = names
    tried: dict[_Pair, Verdicts] = {}
    try:
        tried = _merge(common_dir, list(shared), warn) if shared else {}
    except VeeryError as error:
        warn(_not_tried(error))
    return {_key(*p[:2]): tried.get(p, dict.fromkeys(names)) for p, names in shared.items()}


def _not_tried(error: VeeryError) -> str:
    return f"no merge was tried: {error.cause}. {error.fix}".strip()


def _merge(common_dir: str, pairs: list[_Pair], warn: Warn) -> dict[_Pair, Verdicts]:
    works = list({work for pair in pairs for work in pair[:2]})
    with (
        Git(pairs[0].one.place.worktree).own_objects(common_dir) as git,
        ThreadPoolExecutor(AT_ONCE) as pool,
    ):

        def as_it_is(work: WorktreeChanges) -> str:
            own = Git(work.place.worktree, git.env)
            try:
                tree = work.uncommitted and own.snapshot(work.place.git_dir)
                return own.scratch_commit(tree, work.head) if tree else work.head
            except VeeryError as error:
                warn(_not_tried(error))
                return ""

        commits = dict(zip(works, pool.map(as_it_is, works), strict=True))
        pairs = [pair for pair in pairs if commits[pair.one] and commits[pair.other]]
        changed = changes.between(git, {(p.base, commits[w]) for p in pairs for w in p[:2]})
        results = git.trial_merges([(commits[pair.one], commits[pair.other]) for pair in pairs])
    found: dict[_Pair, Verdicts] = {}
    for pair, conflicts in zip(pairs, results, strict=True):
        both = changed[pair.base, commits[pair.one]] & changed[pair.base, commits[pair.other]]
        found[pair] = {name: name in conflicts for name in (*both, *conflicts) if name != MIRROR}
    return found
