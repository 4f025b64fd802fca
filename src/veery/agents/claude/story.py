"""Retells a Claude Code conversation as lines to read."""

import re
from collections.abc import Iterator

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import one_line, plain
from veery.system import lines

_PASTE_TAG = re.compile(r'</?pasted_content id="\w+">')


def _blocks(content: object) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return loose.tables({"content": content}, "content")


def content_text(content: object) -> str:
    texts = (loose.text(block, "text") for block in _blocks(content))
    return _PASTE_TAG.sub("", "\n".join(texts)).strip("\n")


def story(transcript: str, position: int) -> tuple[list[str], int]:
    found, position = lines.whole_from(transcript, position)
    passages = (passage for entry in loose.objects(found) for passage in _passages(entry))
    return [line for passage in passages for line in (*plain(passage).split("\n"), "")], position


def _passages(entry: Json) -> Iterator[str]:
    attachment = loose.table(entry, "attachment")
    if attachment.get("type") == "queued_command":
        yield f"> {content_text(attachment.get('prompt'))}"
    if entry.get("type") not in ("user", "assistant") or entry.get("isMeta"):
        return
    for block in _blocks(loose.table(entry, "message").get("content")):
        if block.get("type") == "tool_use":
            given = [v for v in loose.table(block, "input").values() if isinstance(v, str)]
            yield f"[{loose.text(block, 'name')}] {one_line(given[0]) if given else ''}".rstrip()
        elif block.get("type") == "tool_result":
            if result := one_line(content_text(block.get("content"))):
                yield f"  {result}"
        elif text := content_text([block]):
            yield f"> {text}" if entry["type"] == "user" else text
