"""Recognises a prompt in an agent's log without keeping its text."""

import hashlib
import re
import unicodedata

_MAX_JOINED = 16
_PICTURE = "[Image #"


def is_command(text: str) -> bool:
    """Whether the text is a slash command, which a program need not log as it does a prompt."""
    return bool(re.match(r"/[\w:-]+(\s|$)", text))


def digest(text: str) -> str:
    """A hash that ignores what input boxes change in a text: spacing and invisible signs."""
    normal = unicodedata.normalize("NFC", text)
    kept = "".join(char for char in normal if "!" <= char <= "~" or char.isalnum())
    return hashlib.sha256(kept.encode()).hexdigest()


def holds(logged: str, wanted: str) -> bool:
    """Whether a logged prompt holds the one with this digest.

    Queued prompts can be joined by empty lines. Any with a picture counts, as its path is not kept.
    """
    parts = logged.split("\n\n")
    cuts = range(len(parts) + 1) if len(parts) <= _MAX_JOINED else (0, len(parts))
    pieces = ("".join(parts[first:end]) for first in cuts for end in cuts if first < end)
    return bool(logged) and (_PICTURE in logged or wanted in map(digest, pieces))
