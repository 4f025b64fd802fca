"""Reads a rollout: the log of one thread."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import tee

from veery.agents.common import calls, logs
from veery.agents.common.logs import Log, Passage, Role
from veery.agents.hooks.summary import Prompt
from veery.model import loose
from veery.model.evidence import Claim
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.times import parse_iso
from veery.system import lines
from veery.system.memo import until_changed

_CALLS = ("custom_tool_call", "function_call")
_RESULTS = ("custom_tool_call_output", "function_call_output")
_BEGINNINGS = ("task_started", "turn_started")
_ENDINGS = ("task_complete", "turn_complete", "turn_aborted")
_PROMPT_LINE = re.compile(rb"user_message|UserMessage")
_STRING = r'"(?:[^"\\]|\\.)*"'


@until_changed
def header(path: str) -> Json:
    """Empty if the file does not begin as a rollout does. Raises OSError."""
    first = next(loose.objects(lines.forwards(path)), {})
    fields = loose.table(first, "payload") if first.get("type") == "session_meta" else {}
    return {key: value for key, value in fields.items() if isinstance(value, str)}


@until_changed
def read(path: str, thread: str) -> Log:
    """Raises OSError."""
    about = header(path)
    if not about:
        begun = any(line.endswith(b"\n") for line in lines.forwards(path))
        return Log(thread, path, claim=logs.strange(path, "it has no header") if begun else None)
    tail, same_tail = tee(lines.backwards(path, 4 << 20))
    claim, words = _last_turn(tail, path)
    return Log(
        thread,
        path,
        cwd=loose.path(about, "cwd"),
        opened_at=parse_iso(about.get("timestamp")) or 0,
        task=_first_prompt(lines.forwards(path, 1 << 20)).text,
        last_prompt=_first_prompt(same_tail),
        version=loose.text(about, "cli_version"),
        claim=claim,
        last_words=words,
    )


def _first_prompt(raw: Iterable[bytes]) -> Prompt:
    likely = (line for line in raw if _PROMPT_LINE.search(line, 0, 400))
    return logs.first_prompt(p for entry in loose.objects(likely) for p in passages_of(entry))


def _last_turn(tail: Iterable[bytes], path: str) -> tuple[Claim | None, tuple[str, ...]]:
    claim = None
    finished: set[str] = set()
    for entry in loose.objects(tail):
        item, at = loose.table(entry, "payload"), parse_iso(entry.get("timestamp")) or 0
        kind, call = loose.text(item, "type"), loose.text(item, "call_id")
        if kind in _ENDINGS:
            reply = loose.text(item, "last_agent_message")
            return _ending(item, at)._replace(final=True), (reply,)
        if kind in _BEGINNINGS:
            claim = claim or logs.claim(State.RUNNING, at, "a turn has begun")
            return claim._replace(since=at if claim.state is State.RUNNING else None), ()
        if kind in _RESULTS:
            finished.add(call)
        if kind in _CALLS and call not in finished and not (claim and claim.call):
            claim = logs.pending(*_call(item), call, at)
        elif entry.get("type") == "response_item":
            claim = claim or logs.claim(State.RUNNING, at, "a turn goes on")
    if claim and not finished:  # else the turn began further back than is read
        return logs.strange(path, "nothing in it begins or ends a turn"), ()
    return claim and claim._replace(certain=False), ()


def _ending(item: Json, at: float) -> Claim:
    kind = loose.text(item, "type")
    if kind == "turn_aborted":
        return logs.claim(State.IDLE, at, kind, Reason.INTERRUPTED)
    if item.get("error"):
        cause = calls.failure(loose.text(loose.table(item, "error"), "message"))
        return logs.claim(State.ERROR, at, f"{kind}, with an error", Reason.API, cause)
    return logs.claim(State.IDLE, at, kind, Reason.DONE, loose.text(item, "last_agent_message"))


def _call(item: Json) -> tuple[str, Json]:
    """The tool and its arguments. Of code that calls tools, the first call that it spells out."""
    name, given = loose.text(item, "name"), loose.text(item, "input")
    with suppress(ValueError):
        if "arguments" in item:
            return name, loose.parse_object(loose.text(item, "arguments"))
        if called := re.search(rf'(?s)tools\.(\w+)\((?:(?:.*?\bcmd"?:)?\s*({_STRING}))?', given):
            return called[1], {"command": json.loads(called[2] or '""')}
    return name, {"command": given}


def _text(source: Json, key: str) -> str:
    parts = (loose.text(part, "text") for part in loose.tables(source, key))
    return loose.text(source, key) or "\n".join(filter(None, parts))


def passages_of(entry: Json) -> Iterator[Passage]:
    item, at = loose.table(entry, "payload"), parse_iso(entry.get("timestamp")) or 0
    kind, inner = loose.text(item, "type"), loose.table(item, "item")
    if kind == "user_message":
        yield Passage(Role.PROMPT, loose.text(item, "message"), at)
    elif kind == "item_completed" and inner.get("type") == "UserMessage":
        yield Passage(Role.PROMPT, _text(inner, "content"), at)
    elif kind == "message" and item.get("role") == "assistant":
        yield Passage(Role.REPLY, _text(item, "content"), at)
    elif kind in _CALLS:
        yield logs.call_passage(*_call(item), at)
    elif kind in _RESULTS:
        yield Passage(Role.RESULT, _text(item, "output"), at)


def passages(path: str) -> Iterator[Passage]:
    """Newest first."""
    for entry in loose.objects(lines.backwards(path, logs.DEPTH, logs.DEPTH)):
        yield from passages_of(entry)
