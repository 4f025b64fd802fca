"""Turns what a program wrote to its terminal into the lines that a person would have read.

It follows the cursor, so text that was overwritten is gone. It does not wrap, so a line stays one
line. What scrolls away or is cleared is kept, and a row that is drawn again the same is not
repeated. Of a full-screen program it keeps what scrolled, and the last picture.
"""

import codecs
import re

HEIGHT = 50
_WIDEST = 1000  # for moves of the cursor; text itself can be longer
_TOKEN = re.compile(
    r"(?P<text>[^\x00-\x08\x0a-\x1f\x7f-\x9f]+)"
    r"|(?P<newline>\r*\n)"
    r"|\x1b\[(?P<arguments>[0-?]*)[ -/]*(?P<action>[@-~])"
    r"|\x1b[\]PX^_k][^\x07\x1b\n]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]"
    r"|[\s\S]"
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]PX^_k][^\x07\x1b\n]*\x1b?|[ -/]*)\Z")
_OTHER_SCREEN = ("?1049", "?1047", "?47")


class Terminal:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        self.rows = [""]
        self._row = self._column = 0
        self._saved = (0, 0)
        self._given: list[str] = []  # each row as it was when last given out
        self._ready: list[str] = []
        self._full_screen = False
        self._last_picture: list[str] = []

    def feed(self, data: bytes) -> None:
        text = self._held + self._decoder.decode(data)
        unfinished = _UNFINISHED.search(text, max(len(text) - 4096, 0))
        end = unfinished.start() if unfinished else len(text)
        self._held = text[end:]
        for token in _TOKEN.finditer(text, 0, end):
            if token.lastgroup == "text":
                self._put(token[0])
            elif token.lastgroup == "newline":
                self._line_feed()
            elif token.lastgroup == "action":
                self._control(token["action"], token["arguments"])
            elif token[0] in ("\r", "\b"):
                self._column = max(self._column - 1, 0) if token[0] == "\b" else 0
            elif token[0] in ("\x1b7", "\x1b8"):
                self._control("s" if token[0] == "\x1b7" else "u", "")
            elif token[0] == "\x1bc":
                self._control("H", "")
                self._clear()

    def take(self, *, everything: bool = False) -> list[str]:
        """The lines that are new. Without `everything`, the one being written is held back."""
        if everything or self._full_screen:
            self._give(self._picture())
        else:
            self._give(self.rows[: self._row])
        ready, self._ready = self._ready, []
        return ready

    def _picture(self) -> list[str]:
        rows = list(self.rows if any(self.rows) else self._last_picture)
        while rows and not rows[-1].strip():
            rows.pop()
        return rows

    def _give(self, rows: list[str]) -> None:
        for number, row in enumerate(rows):
            if number >= len(self._given) or (row != self._given[number] and row.strip()):
                self._ready.append(row)
        self._given[: len(rows)] = rows

    def _put(self, text: str) -> None:
        row, end = self.rows[self._row], self._column + len(text)
        self.rows[self._row] = row[: self._column].ljust(self._column) + text + row[end:]
        self._column = end

    def _line_feed(self) -> None:
        if self._row == HEIGHT - 1:
            self._give(self.rows[:1])
            del self.rows[0], self._given[0]
        self._move(self._row + 1, 0)

    def _move(self, row: int, column: int) -> None:
        self._row, self._column = min(max(row, 0), HEIGHT - 1), min(max(column, 0), _WIDEST)
        self.rows += [""] * (self._row + 1 - len(self.rows))

    def _clear(self) -> None:
        if self._full_screen:
            self._last_picture = self._picture()
        else:
            self._give(self._picture())
        self.rows = [""] * (self._row + 1)

    def _control(self, action: str, arguments: str) -> None:
        if action in "hl" and arguments in _OTHER_SCREEN:
            self._switch_screen(full=action == "h")
        if action == "m" or not re.fullmatch(r"(\d{0,6};)*\d{0,6}", arguments):
            return
        first, second, *_ = (int(number or 0) for number in f"{arguments};".split(";"))
        row, column, count = self._row, self._column, first or 1
        moves = {
            "A": (row - count, column),
            "B": (row + count, column),
            "C": (row, column + count),
            "D": (row, column - count),
            "E": (row + count, 0),
            "F": (row - count, 0),
            "G": (row, count - 1),
            "H": (count - 1, second - 1),
            "d": (count - 1, column),
            "f": (count - 1, second - 1),
            "u": self._saved,
        }
        if action in moves:
            self._move(*moves[action])
        elif action == "s":
            self._saved = (row, column)
        elif action == "J" and (first == 2 or (first, row, column) == (0, 0, 0)):
            self._clear()
        elif action == "J" and first == 0:
            self.rows[row:] = [self.rows[row][:column]]
        else:
            self.rows[row] = _edited(self.rows[row], column, action, first)

    def _switch_screen(self, *, full: bool) -> None:
        if full != self._full_screen:
            self._give(self._picture())
            self._full_screen = full
            self.rows, self._given, self._last_picture = [""], [], []
            self._row = self._column = 0


def _edited(row: str, column: int, action: str, argument: int) -> str:
    before, after, count = row[:column], row[column:], min(argument or 1, _WIDEST)
    if action == "K":
        return {0: before, 1: " " * (column + 1) + after[1:]}.get(argument, "")
    if action == "X":
        return before + " " * len(after[:count]) + after[count:]
    if action == "P":
        return before + after[count:]
    return before + " " * count + after if action == "@" else row


def readable(data: bytes) -> list[str]:
    terminal = Terminal()
    terminal.feed(data)
    return terminal.take(everything=True)
