"""Changes to the user's files, held in memory until they have been shown and agreed to."""

import copy
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from veery.model import loose
from veery.model.errors import Damaged, VeeryError
from veery.model.loose import Json
from veery.store.format import Format
from veery.system import files

_MEMOS = Format("setup.json", Json, durable=True)
PRIVATE, SHARED = 0o600, 0o644
_MAX_BYTES = 64 << 20  # a program may keep its history beside its settings


class Draft:
    """One file. A text of None means that it does not exist.

    `memo` is kept from one run to the next: it is for what an undo will need to know.
    """

    def __init__(self, path: str, mode: int = PRIVATE, memo: Json | None = None) -> None:
        self.path = path
        self.mode = mode  # only for a new file
        self.memo = memo or {}
        self.before = self.text = self.on_disk()
        self.summary: list[str] = []
        self.generated = False  # wholly veery's own, so that a diff would tell the user nothing

    def on_disk(self) -> str | None:
        try:
            return files.read_bytes(self.path, _MAX_BYTES).decode()
        except FileNotFoundError:
            return None
        except OSError as error:
            cause = f"cannot read {files.describe(error)}"
            raise VeeryError(cause, "Make it a file that you can read, then try again.") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            cause = f"{self.path}, line {line}: not UTF-8"
            raise VeeryError(cause, "Save the file as UTF-8, then try again.") from None

    @property
    def changed(self) -> bool:
        return self.text != self.before


class Step(NamedTuple):
    """Something to do once the files are written, such as running a program."""

    summary: str
    action: Callable[[], object]


class Plan:
    def __init__(self) -> None:
        self.drafts: dict[str, Draft] = {}  # by resolved path
        self.steps: list[Step] = []
        self.notes: list[str] = []
        self.memos = load_memos()

    def file(self, path: str, mode: int = PRIVATE) -> Draft:
        """The same draft for everyone who asks for that file, by whatever name."""
        real = os.path.realpath(path)
        if real not in self.drafts:
            self.drafts[real] = Draft(path, mode, copy.deepcopy(loose.table(self.memos, real)))
        return self.drafts[real]

    @property
    def changes(self) -> dict[str, Draft]:
        return {real: draft for real, draft in self.drafts.items() if draft.changed}

    def __bool__(self) -> bool:
        return bool(self.changes or self.steps)


def load_memos() -> Json:
    """The memos by file. Without them an undo cannot tell what was empty from what was absent."""
    with suppress(Damaged):
        return loose.table(_MEMOS.read() or {}, "files")
    return {}


def save_memos(memos: Json) -> None:
    if kept := {path: memo for path, memo in memos.items() if memo}:
        _MEMOS.save({"files": kept})
    else:
        _MEMOS.remove()
