"""Follows a submitted prompt through Claude Code's files, and retells a conversation."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.driving import Receipt, Sent, Taken, digest
from veery.model import loose
from veery.model.loose import Json
from veery.model.text import one_line, plain
from veery.model.times import parse_iso
from veery.system import files, lines

_PASTE_TAG = re.compile(r'</?pasted_content id="\w+">')
_COMMAND = re.compile(r"/[\w:-]+(\s|$)")
_OUT_OF_ORDER = 5.0  # seconds by which an entry can be older than the one before it
_REACH = 32 << 20


def _entries(found: Iterator[bytes]) -> Iterator[Json]:
    with suppress(OSError):
        for line in found:
            with suppress(ValueError):
                yield loose.parse_object(line)


def _blocks(content: object) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return loose.tables({"content": content}, "content")


def _text(content: object) -> str:
    texts = (loose.text(block, "text") for block in _blocks(content))
    return _PASTE_TAG.sub("", "\n".join(texts)).strip("\n")


def _is(text: str, sent: Sent) -> bool:
    """The path of a picture turns into an attachment, which leaves nothing to compare."""
    return bool(text) and (digest(text) == sent.digest or "[Image #" in text)


def in_transcript(transcript: str, sent: Sent) -> Taken | None:
    absorbed = dequeued = None
    for entry in _entries(lines.backwards(transcript, _REACH, _REACH)):
        at = parse_iso(entry.get("timestamp"))
        if at is not None and at < sent.at - _OUT_OF_ORDER:
            break
        if at is None or at < sent.at - 0.001:
            continue
        if entry.get("type") == "user":
            if _is(_text(loose.table(entry, "message").get("content")), sent):
                return Taken(Receipt.DELIVERED, at)
        elif entry.get("type") == "queue-operation":
            text = _text(entry.get("content"))
            if entry.get("operation") == "dequeue":  # which does not say what
                dequeued = dequeued or Taken(Receipt.DELIVERED, at)
            elif _is(text, sent) and entry.get("operation") == "enqueue":
                as_command = dequeued if _COMMAND.match(text) else None
                return absorbed or as_command or Taken(Receipt.QUEUED, at)
            elif _is(text, sent):  # into the turn that was running
                absorbed = Taken(Receipt.DELIVERED, at)
    return None


def command_in_history(config_dir: str, sent: Sent) -> Taken | None:
    """A slash command need not reach the transcript, and when it does, it is rewritten."""
    for entry in _entries(lines.backwards(os.path.join(config_dir, "history.jsonl"))):
        at = (loose.number(entry, "timestamp") or 0) / 1000
        if at < sent.at - _OUT_OF_ORDER:
            break
        shown = loose.text(entry, "display")
        ours = at >= sent.at - 0.001 and entry.get("sessionId") == sent.session_id
        if ours and _COMMAND.match(shown) and (_is(shown, sent) or "[Pasted text #" in shown):
            return Taken(Receipt.DELIVERED, at)
    return None


def story(transcript: str, position: int) -> tuple[list[str], int]:
    told: list[str] = []
    with suppress(FileNotFoundError), files.open_regular(transcript) as file:
        file.seek(position)
        for line in file:
            if not line.endswith(b"\n"):
                break
            position += len(line)
            for entry in _entries(iter([line])):
                for passage in _passages(entry):
                    told += [*plain(passage).split("\n"), ""]
    return told, position


def _passages(entry: Json) -> Iterator[str]:
    attachment = loose.table(entry, "attachment")
    if attachment.get("type") == "queued_command":
        yield f"> {_text(attachment.get('prompt'))}"
    if entry.get("type") not in ("user", "assistant") or entry.get("isMeta"):
        return
    for block in _blocks(loose.table(entry, "message").get("content")):
        if block.get("type") == "tool_use":
            given = [v for v in loose.table(block, "input").values() if isinstance(v, str)]
            yield f"[{loose.text(block, 'name')}] {one_line(given[0]) if given else ''}".rstrip()
        elif block.get("type") == "tool_result":
            if result := one_line(_text(block.get("content"))):
                yield f"  {result}"
        elif text := _text([block]):
            yield f"> {text}" if entry["type"] == "user" else text
