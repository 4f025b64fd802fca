"""Works out how a worktree stands to its base. It leaves no lock and no object behind."""

import time
from contextlib import suppress

from veery.config.keys.worktrees import CHECK
from veery.model.errors import VeeryError
from veery.model.git_state import GitState
from veery.system.git import Git
from veery.worktrees import records
from veery.worktrees.changes import changes, find_fork
from veery.worktrees.checks import base_settings
from veery.worktrees.records import Record
from veery.worktrees.topic import Topic
from veery.worktrees.uncommitted import uncommitted

_CONFLICTS_KEPT = 100


def refresh(topic: Topic) -> Record:
    began = time.time()
    with topic.git.own_objects(topic.checkout.repository) as git:
        tip, loose = git.line("rev-parse", "HEAD"), uncommitted(git)
        tree, fork = loose.tree(git), find_fork(git, topic, tip)
        counted = git.line("rev-list", "--left-right", "--count", f"{fork.as_merged}...{tip}", "--")
        behind, ahead = map(int, counted.split())
        found, conflicts, adds_nothing = changes(git, fork.commit, tree), list[str](), not ahead
        if behind and found:
            merged, conflicts = git.trial_merge(fork.as_merged, git.scratch_commit(tree, tip))
            adds_nothing = not conflicts and [merged] == git.trees(fork.base)
        is_squashed = fork.as_merged != fork.base
        state = GitState(
            topic.base_name,
            ahead,
            behind - is_squashed,
            len(found),
            sum(change.added or 0 for change in found),
            sum(change.removed or 0 for change in found),
            len(loose.work),
            adds_nothing and not loose.work and (bool(ahead) or is_squashed or has_committed(git)),
            tuple(conflicts[:_CONFLICTS_KEPT]),
            updated_at=began,
        )
    command = base_settings(topic).require_readable().require(CHECK)
    return records.change(
        topic.path, state=state, tree=tree, base_commit=fork.base, command=command
    )


def refresh_quietly(topic: Topic) -> None:
    """After a command has changed something, so that the list is right at once."""
    with suppress(VeeryError, OSError):
        if topic.checkout.is_linked:
            refresh(topic)


def has_committed(git: Git) -> bool:
    """Whether a commit was ever made in this worktree."""
    made = "--grep-reflog=^(commit|cherry-pick|revert|am)"
    return bool(git.attempt("log", "-g", "-1", "-E", made, "--format=%H", "HEAD", "--").out)
