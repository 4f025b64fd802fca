"""A simulated agent's terminal: an input box and menus, drawn as veery's driver expects them."""

import codecs
import os
import re
import select
import sys
import textwrap
import time
import tty
from collections.abc import Mapping, Sequence

from veery.model.errors import Warn
from veery.model.text import plain

_KEY = re.compile(
    r"\x1b\[200~(.*?)\x1b\[201~|\x1b[\[O](?!200~)[0-9;]*[@-~]|\x1b(?!\[)|[^\x1b]", re.S
)
_UP, _DOWN = ("\x1b[A", "\x1bOA"), ("\x1b[B", "\x1bOB")
BOLD, DIM, RED, GREEN, YELLOW, BLUE = "1", "2", "31", "32", "33", "34"


class Cancelled(Exception):
    pass


class Console:
    def __init__(self, on_queued: Warn) -> None:
        self._on_queued = on_queued
        self._history: list[tuple[str, str]] = []
        self._queue: list[str] = []
        self._draft = self._unread = ""
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        tty.setraw(0)
        sys.stdout.write("\x1b[?1049h\x1b[?2004h\x1b[?25l")

    def show(self, text: str, style: str = "0") -> None:
        self._history = [*self._history[-200:], (plain(text), style)]

    def _draw(self, bottom: Sequence[tuple[str, str]]) -> None:
        width, height = os.get_terminal_size()
        rule = ("─" * min(width, 78), DIM)
        texts = [*self._history, ("", "0"), *(r if r[0] != "-" else rule for r in bottom)]
        rows = [
            f"\x1b[{style}m{row}\x1b[0m"
            for text, style in texts
            for line in text.split("\n")
            for row in textwrap.wrap(line, min(width, 78), subsequent_indent="  ") or [""]
        ]
        sys.stdout.write("\x1b[H\x1b[2J" + "\r\n".join(rows[-height:]))
        sys.stdout.flush()

    def _key(self, timeout_s: float | None) -> re.Match[str] | None:
        """The next key, or None after `timeout_s`. A paste is one key, with its text as group 1."""
        while not (key := _KEY.match(self._unread)):
            if not select.select([0], [], [], timeout_s)[0]:
                return None
            if not (data := os.read(0, 1 << 16)):
                raise EOFError
            self._unread += self._decode(data)
        self._unread = self._unread[key.end() :]
        if key[0] in ("\x03", "\x04"):
            raise EOFError
        return key

    def _edit(self, status: str, timeout_s: float | None) -> str | None:
        """Draw the input box and take one key. Returns the draft when that was Enter."""
        shown = plain(self._draft[-600:]).replace("\n", "\n  ")
        self._draw([(status, YELLOW), ("-", ""), (f"❯ {shown}", "0"), ("-", "")])
        if (key := self._key(timeout_s)) is None:
            return None
        if key[0] == "\x1b" and status:
            raise Cancelled
        if key[0] == "\r" and self._draft.strip():
            submitted, self._draft = self._draft, ""
            return submitted
        self._draft = _typed(self._draft, key)
        return None

    def prompt(self) -> str:
        while not self._queue:
            self._queue += filter(None, [self._edit("", None)])
        return self._queue.pop(0)

    def work(self, doing: str, duration_s: float) -> None:
        """Show a busy agent for a while, and queue what is typed. Escape raises Cancelled."""
        end = time.monotonic() + duration_s
        while (left := end - time.monotonic()) > 0:
            if queued := self._edit(f"✻ {doing}… (esc to interrupt)", left):
                self._queue.append(queued)
                self._on_queued(queued)

    def choose(
        self, heading: str, options: Sequence[str], descriptions: Mapping[str, str] | None = None
    ) -> str:
        """Show a menu, and return the chosen option. Escape raises Cancelled.

        One with descriptions is a question, and has one more option, which takes words.
        """
        at, words = 0, ""
        while True:
            labels = [*options, *[words or "Type something."] * bool(descriptions)]
            menu = [("-", ""), (heading, BOLD), ("", "0")]
            for n, label in enumerate(labels):
                menu += [(f" {'❯' if n == at else ' '} {n + 1}. {label}", BLUE if n == at else "0")]
                if descriptions and n < len(options):
                    menu += [(f"      {descriptions[label]}", DIM)]
            self._draw(menu)
            if (key := self._key(None)) is None or key[0] == "\x1b":
                raise Cancelled
            if key[0] == "\r" and (words or at < len(options)):
                return labels[at]
            if at == len(options):
                words = plain(_typed(words, key))
            elif key[0] in map(str, range(1, len(options) + 1)):
                return options[int(key[0]) - 1]
            at = (at + (key[0] in _DOWN) - (key[0] in _UP)) % len(labels)


def _typed(text: str, key: re.Match[str]) -> str:
    """The text after this key."""
    if key[0] in ("\x7f", "\x15"):
        return text[:-1] if key[0] == "\x7f" else ""
    return text + (key[1].replace("\r", "\n") if key[1] else key[0] * key[0].isprintable())
