"""Finds a conversation's transcript, and reads the entries that matter from either end of it."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from veery.agents.common import logs
from veery.agents.common.logs import Passage, Role, timestamp
from veery.agents.hooks.summary import Prompt
from veery.model import loose
from veery.model.loose import Json
from veery.model.turn import TurnState
from veery.system import files, lines
from veery.system.file_cache import until_changed

FINISHED = ("end_turn", "stop_sequence", "refusal")  # as a reply's `stop_reason`
_MAX_FOLDER = 200  # a longer name is cut here, and gets a hash
# Most of a transcript's bytes are these. They are recognised without being parsed.
BULK = (b'{"type":"api-request', b'{"type":"file-history', b'{"type":"progress"')
_PROMPT_LINE = re.compile(rb'"type": ?"(?:user|last-prompt|queued_command)"')
TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_LOCAL = ("<local-command-", "<command-name>", "<bash-input>", "<bash-stdout>", "<bash-stderr>")
_FROM_PROGRAM = (
    "<task-notification>",
    "<teammate-message",
    "<cross-session-message",
    "Your claude.ai usage limit has reset.",
)


def project_folders(config_dir: str, cwd: str) -> list[str]:
    """The folders for the transcripts of `cwd`. Other paths can share such a folder."""
    root = os.path.join(config_dir, "projects")
    wide = re.sub(r"[^\x00-\uffff]", "--", cwd) if not cwd.isascii() else cwd  # as in UTF-16
    name = re.sub(r"[^A-Za-z0-9]", "-", wide)
    if len(name) <= _MAX_FOLDER:
        return [os.path.join(root, name)]
    start = name[:_MAX_FOLDER]
    return [os.path.join(root, other) for other in files.names_in(root) if other.startswith(start)]


def locate(config_dir: str, cwd: str, session_id: str, *, search: bool) -> str:
    """A session's transcript, or "". `search` tries every project, as the agent may have moved."""
    if not session_id.replace("-", "").replace("_", "").isalnum():
        return ""
    folders: Iterable[str] = project_folders(config_dir, cwd)
    root = os.path.join(config_dir, "projects")
    for _ in range(1 + search):
        for folder in folders:
            if os.path.exists(path := os.path.join(folder, f"{session_id}.jsonl")):
                return path
        folders = (os.path.join(root, name) for name in files.names_in(root)) if search else ()
    return ""


def newest_first(folder: str) -> list[tuple[float, str]]:
    """The transcripts in a folder, each after the time when it was last written."""
    paths = (os.path.join(folder, n) for n in files.names_in(folder) if n.endswith(".jsonl"))
    return sorted(((files.modified_at(path) or 0, path) for path in paths), reverse=True)


def entries(raw: Iterable[bytes]) -> Iterator[Json]:
    wanted = (line for line in raw if not line.startswith(BULK))
    return loose.objects(line for line in wanted if b',"attachment":{' not in line[:120])


def blocks(entry: Json, kind: str) -> list[Json]:
    content = loose.tables(loose.table(entry, "message"), "content")
    return [block for block in content if block.get("type") == kind]


def content_text(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    parts = loose.tables({"content": content}, "content")
    return "\n".join(loose.text(part, "text") for part in parts if part.get("type") == "text")


def text_of(entry: Json) -> str:
    return content_text(loose.table(entry, "message").get("content"))


def stop_reason(entry: Json) -> str:
    inner = loose.text(loose.table(entry, "message"), "stop_reason")
    return inner or loose.text(entry, "stop_reason")


def is_filler(entry: Json) -> bool:
    """Whether the entry is a reply that the agent made up when it resumed."""
    synthetic = loose.table(entry, "message").get("model") == "<synthetic>"
    return synthetic and not entry.get("isApiErrorMessage")


def typed_prompt(entry: Json) -> str:
    """The prompt, if this entry is one that a person gave."""
    if entry.get("type") != "user" or entry.get("isMeta") or entry.get("isCompactSummary"):
        return ""
    text = text_of(entry)
    other = is_local(text) or is_interruption(text)
    return "" if other or text.startswith("<task-notification>") else as_typed(text)


def passages_of(entry: Json) -> Iterator[Passage]:
    """The passages of one entry, in order."""
    at, attachment, text = timestamp(entry), loose.table(entry, "attachment"), text_of(entry)
    if attachment.get("type") == "queued_command":
        queued = content_text(attachment.get("prompt"))
        yield Passage(Role.NOTE if is_from_program(queued) else Role.PROMPT, as_typed(queued), at)
    elif entry.get("subtype") == "turn_duration":
        yield logs.end(TurnState.DONE, at)
    elif entry.get("isApiErrorMessage"):
        yield logs.end(TurnState.FAILED, at, text)
    elif entry.get("type") == "user" and entry.get("turnOrigin") == "auto_continuation":
        yield Passage(Role.CALL, "", at, heading="continued after the limit")  # the same turn
    elif entry.get("type") == "user" and not entry.get("isMeta"):
        for result in blocks(entry, "tool_result"):
            yield Passage(Role.RESULT, content_text(result.get("content")), at)
        if prompt := typed_prompt(entry):
            yield from (logs.start(at), Passage(Role.PROMPT, prompt, at))
        elif text:
            yield Passage(Role.NOTE, as_typed(text), at)
            yield from [logs.end(TurnState.INTERRUPTED, at)] * is_interruption(text)
    elif entry.get("type") == "assistant" and not (entry.get("isMeta") or is_filler(entry)):
        message = loose.text(loose.table(entry, "message"), "id")
        yield from [Passage(Role.REPLY, text, at, message=message)] * bool(text)
        for use in blocks(entry, "tool_use"):
            given = (each for each in loose.table(use, "input").values() if isinstance(each, str))
            yield Passage(Role.CALL, next(given, ""), at, heading=loose.text(use, "name"))
        yield from [logs.end(TurnState.DONE, at)] * (stop_reason(entry) in FINISHED)


def passages(path: str) -> Iterator[Passage]:
    """The main thread's passages, newest first."""
    raw = lines.backwards(path, logs.READ_LIMIT, logs.READ_LIMIT)
    for entry in loose.objects(line for line in raw if not line.startswith(BULK)):
        if not entry.get("isSidechain"):
            yield from reversed(list(passages_of(entry)))


def last_prompt(newest_first: Iterable[bytes]) -> Prompt:
    """The latest prompt from a person. Only lines that look like one are parsed.

    The agent repeats it in `last-prompt` entries, so the search ends early even in a long turn.
    """
    likely = (line for line in newest_first if _PROMPT_LINE.search(line, 0, 400))
    for entry in loose.objects(line for line in likely if b'"tool_use_id"' not in line[:600]):
        attachment = loose.table(entry, "attachment")
        if attachment.get("type") == "queued_command":  # taken into the turn that was running
            entry = entry | {"type": "user", "message": {"content": attachment.get("prompt")}}
        repeated = loose.text(entry, "lastPrompt")
        text = "" if repeated.startswith("!") else repeated or typed_prompt(entry)
        if text and not (entry.get("isSidechain") or is_from_program(repeated or text_of(entry))):
            return Prompt(timestamp(entry), text[:2000])
    return Prompt()


@until_changed
def last_logged_prompt(path: str) -> Prompt:
    """The same, without trusting those repetitions."""
    with suppress(OSError):
        return logs.first_prompt(passages(path))
    return Prompt()


@until_changed
def title(path: str) -> str:
    """The conversation's title, else its first prompt. The agent repeats titles near the end."""
    found: dict[str, str] = {}
    first_prompt = ""
    for entry in entries(line for line in lines.last(path) if b'itle"' in line[:40]):
        kind = loose.text(entry, "type")
        found[kind] = loose.text(entry, TITLES.get(kind, ""))
    if not any(found.values()):
        for entry in entries(lines.forwards(path)):
            if (kind := loose.text(entry, "type")) in TITLES:
                found[kind] = loose.text(entry, TITLES[kind])
            elif first_prompt := typed_prompt(entry):
                break
    return next((found[kind] for kind in TITLES if found.get(kind)), first_prompt)


def first_entry(path: str) -> Json:
    """The first entry that belongs to the conversation, with its time and folder."""
    return next((entry for entry in entries(lines.forwards(path)) if "cwd" in entry), {})


def is_local(text: str) -> bool:
    """Whether the text is a built-in or `!` command, or its output. None of them starts a turn."""
    return text.lstrip().startswith(_LOCAL)


def is_from_program(text: str) -> bool:
    return text.lstrip().startswith(_FROM_PROGRAM)


def is_interruption(text: str) -> bool:
    return text.startswith("[Request interrupted by user")


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def as_typed(text: str) -> str:
    if text.startswith("<command-message>"):
        return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    if "<pasted_content" in text or "<teammate-message" in text:
        return re.sub(r"</?(?:pasted_content|teammate-message)[^>]*>\n?", "", text).strip()
    return text
