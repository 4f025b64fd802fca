"""A note of each landing, by which `land` finishes what it began before it was killed."""

import os
from typing import NamedTuple

from veery.model.errors import ignore
from veery.store.format import Format
from veery.system import paths
from veery.system.git import Git
from veery.worktrees import metadata

FOLDER = "landings"


class Note(NamedTuple):
    worktree: str
    project: str
    names: tuple[str, ...]  # the agent's name and id, and other words that mean it
    at: float
    branch: str | None = None
    made_branch: str = ""
    base: str = ""  # a full ref
    tip: str = ""
    commit: str = ""  # the base's, once all is landed and the worktree is about to be removed
    git_dir: str = ""  # the worktree's
    conflicts: tuple[str, ...] = ()  # that the agent was asked to resolve

    def is_landed_and_gone(self) -> bool:
        """Not if the worktree has only moved, its branch has gone on, or the base has lost it."""
        if not self.commit or os.path.exists(self.worktree) or not os.path.isdir(self.project):
            return False
        git, folders = Git(self.project), {d: path for path, d in metadata.git_dirs(self.project)}
        return (
            folders.get(self.git_dir, self.worktree) == self.worktree
            and git.commit(f"refs/heads/{self.branch}") in (None, self.tip)
            and git.merge_base(self.commit, self.base) == self.commit
        )


_FORMAT = Format(FOLDER + "/{key}.json", Note, durable=True)


def load(worktree: str) -> Note | None:
    return _FORMAT.load(paths.key(worktree))


def save(note: Note) -> None:
    _FORMAT.save(note, paths.key(note.worktree))


def forget(worktree: str) -> None:
    _FORMAT.remove(paths.key(worktree))


def named(word: str) -> list[Note]:
    """The notes of the landings of this name, id or path, newest first."""
    notes = _FORMAT.load_all(ignore).values()
    found = (note for note in notes if word == note.worktree or word in note.names)
    return sorted(found, key=lambda note: -note.at)
