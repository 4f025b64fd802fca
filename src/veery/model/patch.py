"""Takes the text of `git diff` apart."""

import re
from typing import NamedTuple

_UNTOLD = ("diff ", "index ", "--- ", "+++ ", "similarity ", "rename to ")


class Line(NamedTuple):
    text: str  # with its sign
    old: int | None = None  # its number on each side that has it
    new: int | None = None

    @property
    def sign(self) -> str:
        return self.text[:1]

    @property
    def is_code(self) -> bool:
        return self.old is not None or self.new is not None


class Section(NamedTuple):
    """The part for one file."""

    header: str
    hunks: str  # each line begins with a newline

    @property
    def note(self) -> str:
        """Such as `new file`, or `rename from a.py`."""
        told = (line for line in self.header.split("\n") if not line.startswith(_UNTOLD))
        return ", ".join(re.sub(r" mode 100644$|(?<=^Binary) files .*", "", line) for line in told)

    def lines(self) -> list[Line]:
        found, old, new = [], 0, 0
        for row in self.hunks.split("\n")[1:]:
            text = row.removesuffix("\r") or " "  # diff.suppressBlankEmpty leaves the sign out
            if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
                old, new = int(hunk[1]), int(hunk[2])
            in_old, in_new = text[0] in " -", text[0] in " +"
            found.append(Line(text, old if in_old else None, new if in_new else None))
            old, new = old + in_old, new + in_new
        return found


def sections(patch: str) -> list[Section]:
    """One for each file. git itself has two for a file that has become a link, or the reverse."""
    found: list[Section] = []
    before = None
    for part in f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]:
        header, start, hunks = part.partition("\n@@")
        names, _, header = header.partition("\n")
        earlier = found.pop() if names == before else Section("diff ", "")
        found.append(Section(f"{earlier.header}\n{header}", earlier.hunks + start + hunks))
        before = names
    return found
