"""A reviewer's comments on the lines of a diff."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from veery.model.patch import Line
from veery.model.text import plain, visible

_LINES_QUOTED = 20
_QUOTED_LENGTH = 300


class Comment(NamedTuple):
    path: str
    text: str = ""
    first: int = 0  # the numbers of its lines; 0 for the whole file
    last: int = 0
    removed: bool = False  # all of them are, so the numbers are those of the old file
    quote: tuple[str, ...] = ()  # the first of its lines in the diff
    length: int = 0  # how many lines of the diff it is about

    @property
    def place(self) -> str:
        numbers = f":{self.first}" * bool(self.first) + f"-{self.last}" * (self.last > self.first)
        return f"{self.path}{numbers}" + " (removed)" * self.removed

    def on(self, lines: Sequence[Line]) -> "Comment":
        """The same words, about these lines."""
        code = [line for line in lines if line.is_code]
        kept = [line.new for line in code if line.new is not None]
        numbers = kept or [line.old or 0 for line in code] or [0]
        quote = tuple(line.text[:_QUOTED_LENGTH] for line in code[:_LINES_QUOTED])
        removed = bool(code) and not kept
        return Comment(self.path, self.text, numbers[0], numbers[-1], removed, quote, len(code))

    def moved_within(self, lines: Sequence[Line]) -> "Comment":
        """With the numbers that its lines now have in its file's diff, if they are there."""
        return self.on(lines[span.start : span.stop]) if (span := self.find(lines)) else self

    def find(self, lines: Sequence[Line]) -> range | None:
        """Where its lines now are in its file's diff: the nearest place that reads the same."""
        code = [at for at, line in enumerate(lines) if line.is_code]
        texts, wanted = [_content(lines[at].text) for at in code], list(map(_content, self.quote))
        spans = [
            range(code[n], code[min(n + self.length, len(code)) - 1] + 1)
            for n in range(len(code) if wanted else 0)
            if texts[n] == wanted[0] and texts[n : n + len(wanted)] == wanted
        ]

        def distance(span: range) -> int:
            return abs(self.on(lines[span.start : span.stop]).first - self.first)

        return min(spans, key=distance, default=None)


def _content(text: str) -> tuple[bool, str]:
    """An added line is one of the context in a diff that starts later."""
    return text[:1] == "-", text[1:_QUOTED_LENGTH]


def prompt(comments: Iterable[Comment]) -> str:
    parts = ["I have reviewed your changes. Address each of these comments."]
    for number, comment in enumerate(sorted(comments, key=lambda c: (c.path, c.first)), 1):
        quote = [*comment.quote, *["…"] * (comment.length > len(comment.quote))]
        quoted = "".join(f"> {plain(line).rstrip()}\n" for line in quote)
        parts.append(f"{number}. {visible(comment.place)}\n{quoted}{plain(comment.text).strip()}")
    return "\n\n".join(parts)
