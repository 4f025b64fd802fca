"""Edits a user's TOML file. Comments and other keys stay, and an edit can be undone exactly."""

import tomllib
from contextlib import suppress
from typing import Any

from veery.model.errors import VeeryError
from veery.store.plan import Draft

Path = tuple[str, ...]


class TomlDraft:
    """The draft's memo keeps, for each key, the piece of text that its first edit replaced."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        try:
            self._values = _parse(draft.text or "")
        except tomllib.TOMLDecodeError as error:
            cause = f"{draft.path} is not valid TOML: {error}"
            raise VeeryError(cause, "Correct that line, then try again.") from None

    def get(self, *path: str) -> Any:
        """None for what is not there."""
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
        """Undo `put`. `value` is the one that was there, or None to take the key out."""
        text, wanted = self.draft.text or "", self._edited(path, value)
        edits = self.draft.memo.get("edits", {})
        old, new = edits.pop(".".join(path), ("", ""))
        head, found, tail = text.rpartition(new or "\0")
        with suppress(tomllib.TOMLDecodeError):
            if found and _filled(_parse(head + old + tail)) == _filled(_parse(wanted)):
                wanted = head + old + tail
        self._become(wanted)
        if not edits:
            self.draft.memo.pop("edits", None)
            if self.draft.memo.pop("created", False) and not wanted.strip():
                self.draft.text = None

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
        elif isinstance(value, dict) and isinstance(table, InlineTable):
            table[path[-1]] = tomlkit.inline_table()
            table[path[-1]].update(value)
        else:
            table[path[-1]] = value
        edited = whole.removesuffix(text) + document.as_string().replace("\n", newline)
        try:
            sound = _without(_parse(edited), path) == _without(self._values, path)
        except tomllib.TOMLDecodeError:
            sound = False
        if not sound:
            cause = f"cannot change {'.'.join(path)} in {self.draft.path} without harm to the rest"
            raise VeeryError(cause, f"Write that table under a heading of its own: [{path[0]}].")
        return edited


def _alike(one: str, other: str) -> int:
    """For how many characters they begin the same."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """Without tables that hold nothing."""
    pruned = {key: _filled(v) if isinstance(v, dict) else v for key, v in table.items()}
    return {key: value for key, value in pruned.items() if value != {}}


def _without(table: dict[str, Any], path: Path) -> dict[str, Any]:
    inner = _without(table.get(path[0], {}), path[1:]) if path[1:] else {}
    return _filled(table | {path[0]: inner})
