"""What is going on in an agent's worktree: its activity, its loop and its overlaps."""

from collections.abc import Sequence
from typing import NamedTuple

from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.times import iso

STALE_AFTER_S = 300
FILES_NAMED = 5


class Activity(NamedTuple):
    skill: str = ""
    skill_args: str = ""
    broadcast: str = ""
    modified_files: tuple[str, ...] = ()  # relative, the latest last
    updated_at: float | None = None
    stale: bool = False  # set by `aged`, and never stored

    def aged(self, now: float) -> "Activity":
        return self._replace(stale=now - (self.updated_at or now) > STALE_AFTER_S)

    def published(self) -> Json:
        """The fields of the mirror, and of a member's file."""
        texts = {key: getattr(self, key) or None for key in ("skill", "skill_args", "broadcast")}
        edited = list(self.modified_files)
        return {**texts, "modified_files": edited, "updated_at": iso(self.updated_at)}

    def json(self) -> Json:
        return {**self.published(), "stale": self.stale}

    @property
    def skill_text(self) -> str:
        return one_line(f"/{self.skill} {self.skill_args}") if self.skill else ""

    def labels(self) -> list[str]:
        broadcast = self.broadcast and f"“{one_line(self.broadcast)}”{' (stale)' * self.stale}"
        return [*filter(None, (broadcast, "" if self.stale else one_line(self.skill_text, 50)))]


class Loop(NamedTuple):
    """An autonomous "Ralph" loop. Its times are ISO 8601."""

    status: str = "unknown"
    iteration: int | None = None
    max_iterations: int | None = None
    task: str | None = None
    started_at: str | None = None
    updated_at: str | None = None
    alive: bool | None = None
    file: str = ""

    @property
    def label(self) -> str:
        """The loop in a few words, such as `ralph 3/10 running`."""
        rounds = "/".join(str(n) for n in (self.iteration, self.max_iterations) if n is not None)
        gone = self.alive is False and self.status not in ("done", "stopped")
        return one_line(f"ralph {rounds} {self.status}{' (process gone)' * gone}")


class FileOverlap(NamedTuple):
    """A file that another worktree has changed too."""

    path: str
    other: str  # `with` in the JSON
    conflict: bool | None  # None where no merge could be tried

    def json(self) -> Json:
        return {"path": self.path, "with": self.other, "conflict": self.conflict}

    @classmethod
    def parse(cls, row: Json) -> "FileOverlap":
        conflict = row.get("conflict")
        return cls(str(row.get("path")), str(row.get("with")), conflict and bool(conflict))


def files_text(paths: Sequence[str]) -> str:
    """The last few of these files, and how many more there are."""
    more = len(paths) - FILES_NAMED
    names = ", ".join(one_line(path, 80) for path in paths[-FILES_NAMED:])
    return names + f" and {more} more" * (more > 0)
