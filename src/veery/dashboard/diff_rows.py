"""Lays a diff out in rows: the list of files, and then each file with its comments.

A file's lines are taken apart when they are first looked at, so a diff of any size opens at once.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from veery.model.comments import Comment
from veery.model.patch import Line, sections
from veery.operations.diff import Diff


class Listed(NamedTuple):
    """A row of the list of files."""

    file: int


class Heading(NamedTuple):
    file: int
    note: str


class Code(NamedTuple):
    file: int
    line: Line


class Remark(NamedTuple):
    """One line of a comment."""

    file: int | None  # None if the diff lacks its file
    comment: Comment
    text: str


Row = Listed | Heading | Code | Remark


class DiffRows:
    def __init__(self, found: Diff, comments: Sequence[Comment] = ()) -> None:
        self.diff = found
        self.comments = {comment: comment for comment in comments}  # with their present numbers
        self._sections = sections(found.diff)
        numbers = {change.path: number for number, change in enumerate(found.files)}
        self._top: list[Row] = [*map(Listed, range(len(found.files)))]
        by_file: dict[int, list[Comment]] = {}
        for comment in comments:
            if comment.path in numbers:
                by_file.setdefault(numbers[comment.path], []).append(comment)
            else:
                self._top += _remarks(None, comment, is_placed=False)
        self._files = {file: self._lay_out(file, its) for file, its in by_file.items()}
        heights = (
            len(self._files[file]) if file in self._files else 1 + section.hunks.count("\n")
            for file, section in enumerate(self._sections)
        )
        *self.starts, self._length = accumulate(heights, initial=len(self._top))

    def _lay_out(self, file: int, comments: Sequence[Comment] = ()) -> list[Row]:
        section = self._sections[file]
        lines = section.lines()
        below: dict[int, list[Row]] = {-1: []}
        for comment in comments:
            span, self.comments[comment] = comment.find(lines), comment.moved_within(lines)
            remarks = _remarks(file, comment, is_placed=bool(span) or not comment.quote)
            below.setdefault(span[-1] if span else -1, []).extend(remarks)
        code = (
            row for n, line in enumerate(lines) for row in (Code(file, line), *below.get(n, ()))
        )
        return [Heading(file, section.note), *below[-1], *code]

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, at: int) -> Row:
        if (file := bisect_right(self.starts, at) - 1) < 0:
            return self._top[at]
        if file not in self._files:
            self._files[file] = self._lay_out(file)
        return self._files[file][at - self.starts[file]]

    def next_file(self, at: int, step: int) -> int:
        """The row of the next or the previous heading; `at` if there is none."""
        return next((s for s in self.starts[::step] if (s - at) * step > 0), at)

    def next_hunk(self, at: int, step: int) -> int:
        ahead = range(at + step, len(self) if step > 0 else len(self._top), step)
        rows = ((n, self[n]) for n in ahead)
        return next((n for n, row in rows if isinstance(row, Code) and row.line.sign == "@"), at)

    def comment_on(self, one: int, other: int) -> Comment | None:
        """The comment at the row `other`, or an empty one about the rows from `one` to there."""
        row = self[other]
        if row.file is None or (isinstance(row, Remark) and one == other):
            return row.comment if isinstance(row, Remark) else None
        rows = (self[n] for n in range(min(one, other), max(one, other) + 1))
        lines = [each.line for each in rows if isinstance(each, Code) and each.file == row.file]
        return Comment(self.diff.files[row.file].path).on(lines)

    def like(self, before: "DiffRows", at: int) -> int:
        """The row that stands for one of an earlier layout: as far into the same file."""
        row = before[at] if at < len(before) else None
        if isinstance(row, Heading | Code | Remark) and row.file is not None:
            paths, path = (
                [change.path for change in self.diff.files],
                before.diff.files[row.file].path,
            )
            if path in paths:
                start, end, *_ = [*self.starts, len(self)][paths.index(path) :]
                return min(start + at - before.starts[row.file], end - 1)
        return max(min(at, len(self) - 1), 0)


def _remarks(file: int | None, comment: Comment, *, is_placed: bool) -> Iterator[Remark]:
    where = "" if is_placed else f"{comment.place}, not in this diff: "
    return (Remark(file, comment, text) for text in f"{where}{comment.text}".split("\n"))
