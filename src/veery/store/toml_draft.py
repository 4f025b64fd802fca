"""Edits a user's TOML file. Comments and other keys stay, and an edit can be undone exactly."""

import tomllib
from contextlib import suppress
from itertools import dropwhile
from typing import Any

from veery.model.errors import VeeryError
from veery.store.plan import Draft

Path = tuple[str, ...]


class TomlDraft:
    """A TOML file being edited. The draft's memo keeps the text that each key's edit replaced."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        try:
            self._values = _parse(draft.text or "")
        except tomllib.TOMLDecodeError as error:
            cause = f"{draft.path} is not valid TOML: {error}"
            raise VeeryError(cause, "Correct that line, then try again.") from None

    def get(self, *path: str) -> Any:
        """The value at `path`, or None if there is none."""
        value: Any = self._values
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def put(self, path: Path, value: object) -> None:
        if self.get(*path) == value:
            return
        before, after = self.draft.text or "", self._edited(path, value)
        start = _alike(before, after)
        end = _alike(before[start:][::-1], after[start:][::-1])
        pieces = [text[start : len(text) - end] for text in (before, after)]
        self.draft.memo.setdefault("edits", {}).setdefault(".".join(path), pieces)
        if self.draft.text is None:
            self.draft.memo["created"] = True
        self._become(after)

    def restore(self, path: Path, value: object = None) -> None:
        """Undo `put`. `value` is the one that was there, or None to take the key out.

        Pieces can border on each other, so later edits are taken back first, and then made again.
        """
        edits, name = self.draft.memo.get("edits", {}), ".".join(path)
        again = []
        for later in reversed(list(dropwhile(name.__ne__, edits))[1:]):
            keys = tuple(later.split("."))
            present = self.get(*keys)
            if (text := self._taken_back(keys, *edits[later])) is not None:
                self._become(text)
                del edits[later]
                again.append((keys, present))
        exact = self._taken_back(path, *edits.pop(name)) if name in edits else None
        wanted = self._edited(path, value)
        same = exact is not None and _filled(_parse(exact)) == _filled(_parse(wanted))
        self._become(exact or "" if same else wanted)
        for keys, present in reversed(again):
            self.put(keys, present)
        if not edits:
            self.draft.memo.pop("edits", None)
            if self.draft.memo.pop("created", False) and not (self.draft.text or "").strip():
                self.draft.text = None

    def _taken_back(self, path: Path, old: str, new: str) -> str | None:
        """The text without an edit; None if that is gone, or undoing it changes other keys."""
        head, found, tail = (self.draft.text or "").rpartition(new or "\0")
        return head + old + tail if found and self._is_sound(head + old + tail, path) else None

    def _is_sound(self, text: str, path: Path) -> bool:
        with suppress(tomllib.TOMLDecodeError):
            return _without(_parse(text), path) == _without(self._values, path)
        return False

    def _become(self, text: str) -> None:
        self._values, self.draft.text = _parse(text), text

    def _edited(self, path: Path, value: object) -> str:
        import tomlkit
        from tomlkit.items import InlineTable

        for depth in range(1, len(path)):
            if not isinstance(self.get(*path[:depth]), dict | None):
                cause = f"{self.draft.path}: {'.'.join(path[:depth])} must be a table"
                raise VeeryError(cause, "Correct that line, then try again.")
        whole = self.draft.text or ""
        text = whole.removeprefix("\ufeff")
        newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        table: Any = (document := tomlkit.parse(text.replace(newline, "\n")))
        for key in path[:-1]:
            table = table.setdefault(key, tomlkit.table(is_super_table=isinstance(value, dict)))
        if value is None:
            table.pop(path[-1], None)
        elif isinstance(value, dict | list) and type(self.get(*path)) is type(value):
            _adjust(table[path[-1]], value)
        elif isinstance(value, dict) and isinstance(table, InlineTable):
            table[path[-1]] = tomlkit.inline_table()
            table[path[-1]].update(value)
        else:
            table[path[-1]] = value
        edited = whole.removesuffix(text) + document.as_string().replace("\n", newline)
        if not self._is_sound(edited, path):
            cause = f"cannot change {'.'.join(path)} in {self.draft.path} without harm to the rest"
            raise VeeryError(cause, f"Write that table under a heading of its own: [{path[0]}].")
        return edited


def _adjust(item: Any, value: dict[str, Any] | list[Any]) -> None:
    """Give a table or list that value in place, so that the comments within it stay."""
    if isinstance(value, dict):
        item.update({key: each for key, each in value.items() if item.get(key) != each})
        return
    for position in reversed(range(len(item))):
        if item[position] not in value:
            del item[position]
    item.extend([each for each in value if each not in item])


def _alike(one: str, other: str) -> int:
    """The length of the start that two texts have in common."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """The table without the tables in it that hold nothing."""
    pruned = {key: _filled(v) if isinstance(v, dict) else v for key, v in table.items()}
    return {key: value for key, value in pruned.items() if value != {}}


def _without(table: dict[str, Any], path: Path) -> dict[str, Any]:
    inner = _without(table.get(path[0], {}), path[1:]) if path[1:] else {}
    return _filled(table | {path[0]: inner})
