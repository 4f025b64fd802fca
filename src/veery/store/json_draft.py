"""Edits a user's JSON file in its own style. Every byte that an edit is not about stays."""

import json
import re
from typing import Any

from veery.model.errors import VeeryError
from veery.store.plan import Draft
from veery.system.json_spans import Key, Member, Spans

Path = tuple[Key, ...]


class JsonDraft:
    """A JSON file being edited. With the draft's memo, `remove` undoes `put` and `append`."""

    def __init__(self, draft: Draft, *, comments: bool = False) -> None:
        self.draft = draft
        self._comments = comments
        try:
            self._spans = Spans(self._text, comments)
        except json.JSONDecodeError as error:
            where = f"{draft.path}, line {error.lineno}, column {error.colno}"
            cause = f"{where}: not valid JSON ({error.msg})"
            raise VeeryError(cause, "Correct that line, then try again.") from None
        self._expect((), dict)

    @property
    def _text(self) -> str:
        return self.draft.text or ""

    def get(self, *path: Key) -> Any:
        """The value at `path`, or None if there is none."""
        return self._walk(path)[1] if self.has(*path) else None

    def has(self, *path: Key) -> bool:
        return self._walk(path)[0] == len(path)

    def put(self, path: Path, value: object) -> None:
        """Set a value. Objects on the way to it are made as needed."""
        if self._spans.blank:
            self._begin()
        elif not self._spans.value:
            self.draft.memo.pop("blank", None)  # of a file that has since been replaced
        depth, present = self._walk(path)
        if depth < len(path):
            self._expect(path[:depth], dict)
            for length in range(depth + 1, len(path) + 1):  # once empty, but now absent
                self.draft.memo.get("empty", {}).pop(json.dumps(path[:length]), None)
            for key in reversed(path[depth + 1 :]):
                value = {key: value}
            self._add(path[:depth], str(path[depth]), value)
        elif present != value:
            member = self._spans.at(path)
            text = self._render(None, value, self._margin(member.start))
            self._splice((member.value, member.end, text))

    def append(self, path: Path, value: object) -> None:
        """Add to a list, which is made if it is not there."""
        if self.has(*path):
            self._expect(path, list)
            self._add(path, None, value)
        else:
            self.put(path, [value])

    def remove(self, path: Path) -> None:
        """Take a value out, and with it each container that was only there to hold it."""
        if not self.has(*path):
            return
        siblings = self._spans.members(self._spans.at(path[:-1]))
        self._cut(siblings, siblings.index(self._spans.at(path)))
        if len(siblings) == 1:
            self._tidy(path[:-1])

    def _walk(self, path: Path) -> tuple[int, Any]:
        """The length of the part of the path that exists, and the value there."""
        value = self._spans.value
        for depth, key in enumerate(path):
            keys = range(len(value)) if isinstance(value, list) else value
            if not isinstance(value, dict | list) or key not in keys:
                return depth, value
            value = value[key]  # type: ignore[index]
        return len(path), value

    def _expect(self, path: Path, kind: type) -> None:
        if not isinstance(self.get(*path), kind):
            line = self._text.count("\n", 0, self._spans.at(path).value) + 1
            what = f'"{".".join(map(str, path))}"' if path else "the content"
            wanted = "an object, in { }" if kind is dict else "a list, in [ ]"
            cause = f"{self.draft.path}, line {line}: {what} must be {wanted}"
            raise VeeryError(cause, "Correct that line, then try again.")

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """The edits are in the order of the text."""
        text = self._text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._spans = Spans(text, self._comments)
        self.draft.text = text

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self._text else "\n"

    @property
    def _indent(self) -> str:
        found = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        return found[1] if found else "  "

    def _line_before(self, position: int) -> str:
        return self._text[self._text.rfind("\n", 0, position) + 1 : position]

    def _margin(self, position: int) -> str | None:
        """The indentation of what is at `position`; None unless that begins its line."""
        before = self._line_before(position)
        return None if before.strip() else before

    def _render(self, key: str | None, value: object, margin: str | None) -> str:
        label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
        indent = None if margin is None else self._indent
        text = json.dumps(value, ensure_ascii=False, indent=indent)
        return label + text.replace("\n", self._newline + (margin or ""))

    def _begin(self) -> None:
        self.draft.memo |= {"blank": self.draft.text, "empty": {}}
        end = len(self._text)
        parted = self._newline if "/" in self._line_before(end) else ""
        self._splice((end, end, f"{parted}{{}}{self._newline}"))

    def _add(self, path: Path, key: str | None, value: object) -> None:
        container = self._spans.at(path)
        members = self._spans.members(container)
        if not members:
            return self._fill(path, container, key, value)
        last = members[-1]
        margin = self._margin(last.start)
        new = (" " if margin is None else self._newline + margin) + self._render(key, value, margin)
        place = last.end if last.comma is None else last.comma + 1
        if margin is not None:  # a comment stays with the member that it follows
            place = len(self._text[: container.end - 1].rstrip())
        if last.comma is None:
            return self._splice((last.end, last.end, ","), (place, place, new))
        return self._splice((place, place, new + ","))

    def _fill(self, path: Path, container: Member, key: str | None, value: object) -> None:
        start, end = container.value + 1, container.end - 1
        inside = self._text[start:end]
        self.draft.memo.setdefault("empty", {})[json.dumps(path)] = inside
        outer = self._margin(container.start) if path else ""
        if outer is None:
            return self._splice((end, end, self._render(key, value, None)))
        margin = outer + self._indent
        lines = [inside.rstrip(), margin + self._render(key, value, margin), outer]
        return self._splice((start, end, self._newline.join(lines)))

    def _cut(self, siblings: list[Member], index: int) -> None:
        member = siblings[index]
        end = member.end if member.comma is None else member.comma + 1
        start = len(self._text[: member.start].rstrip())
        rest = self._text[end:].partition("\n")[0]
        opens_line = self._margin(member.start) is not None
        if opens_line and rest.strip() and "//" in self._line_before(start):
            start = member.start  # or the rest of the line would end up in that comment
        elif member.comma is not None and rest.strip() and (opens_line or index == 0):
            start, end = member.start, end + len(rest) - len(rest.lstrip())
        comma = siblings[index - 1].comma if index and member.comma is None else None
        self._splice(*([] if comma is None else [(comma, comma + 1, "")]), (start, end, ""))

    def _tidy(self, path: Path) -> None:
        """Put a container that has just been emptied back as it was found."""
        container = self._spans.at(path)
        start, end = container.value + 1, container.end - 1
        comments = self._text[start:end].strip()
        empties = self.draft.memo.get("empty", {})
        found = empties.pop(json.dumps(path), None)
        if not empties:
            self.draft.memo.pop("empty", None)
        if found is None and path and not comments:
            return self.remove(path)
        if comments == (found or "").strip():
            self._splice((start, end, found or ""))
        if not path and "blank" in self.draft.memo:
            blank = self.draft.memo.pop("blank")
            if self._text.rstrip().removesuffix("{}").rstrip() == (blank or "").rstrip():
                self._splice((0, len(self._text), blank or ""))
                self.draft.text = blank
        return None
