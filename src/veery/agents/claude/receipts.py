"""Follows a submitted prompt through Claude Code's files."""

import os
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.claude.story import content_text
from veery.agents.protocols.driver import (
    OUT_OF_ORDER_S,
    PromptReceipt,
    Receipt,
    SentPrompt,
    digest,
    is_command,
)
from veery.model import loose
from veery.model.loose import Json
from veery.model.times import parse_iso
from veery.system import lines

_REACH = 32 << 20


def _newest_first(path: str) -> Iterator[Json]:
    with suppress(OSError):
        yield from loose.objects(lines.backwards(path, _REACH, _REACH))


def _is(text: str, sent: SentPrompt) -> bool:
    """The path of a picture turns into an attachment, which leaves nothing to compare."""
    return bool(text) and (digest(text) == sent.digest or "[Image #" in text)


def in_transcript(transcript: str, sent: SentPrompt) -> PromptReceipt | None:
    absorbed = dequeued = None
    for entry in _newest_first(transcript):
        at = parse_iso(entry.get("timestamp"))
        if at is not None and at < sent.at - OUT_OF_ORDER_S:
            break
        if at is None or at < sent.at - 0.001:
            continue
        if entry.get("type") == "user":
            if _is(content_text(loose.table(entry, "message").get("content")), sent):
                return PromptReceipt(Receipt.DELIVERED, at)
        elif entry.get("type") == "queue-operation":
            text = content_text(entry.get("content"))
            if entry.get("operation") == "dequeue":  # which does not say what
                dequeued = dequeued or PromptReceipt(Receipt.DELIVERED, at)
            elif _is(text, sent) and entry.get("operation") == "enqueue":
                as_command = dequeued if is_command(text) else None
                return absorbed or as_command or PromptReceipt(Receipt.QUEUED, at)
            elif _is(text, sent):  # into the turn that was running
                absorbed = PromptReceipt(Receipt.DELIVERED, at)
    return None


def command_in_history(config_dir: str, sent: SentPrompt) -> PromptReceipt | None:
    """A slash command need not reach the transcript, and when it does, it is rewritten."""
    for entry in _newest_first(os.path.join(config_dir, "history.jsonl")):
        at = (loose.number(entry, "timestamp") or 0) / 1000
        if at < sent.at - OUT_OF_ORDER_S:
            break
        shown = loose.text(entry, "display")
        ours = at >= sent.at - 0.001 and entry.get("sessionId") == sent.session_id
        if ours and is_command(shown) and (_is(shown, sent) or "[Pasted text #" in shown):
            return PromptReceipt(Receipt.DELIVERED, at)
    return None
