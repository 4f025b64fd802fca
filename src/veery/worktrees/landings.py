"""A note of each landing, by which `land` finishes what it began before it was killed."""

from typing import NamedTuple

from veery.model.errors import ignore
from veery.store.format import Format
from veery.system import paths
from veery.system.git import Git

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
    commit: str = ""  # written before the base moves there
    conflicts: tuple[str, ...] = ()  # that the agent was asked to resolve

    def has_landed(self) -> bool:
        return (
            bool(self.commit)
            and Git(self.project).merge_base(self.commit, self.base) == self.commit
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
