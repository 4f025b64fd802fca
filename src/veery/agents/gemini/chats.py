"""Reads Gemini CLI's transcripts. A message is written again, whole, each time that it changes.

A Gemini that starts deletes the folder's transcripts that have no prompt yet, or no header, even
those in use. Their owners then go on in a new file of the same name, which has no header.

While it resumes, it has a second file under the conversation's id, without a prompt, and its hooks
name that one. The file stays if Gemini is killed then.
"""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.common import logs, payloads
from veery.agents.common.logs import Log, Passage, Role, timestamp
from veery.agents.gemini import program
from veery.model import loose
from veery.model.evidence import Claim, Task
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.times import parse_iso
from veery.model.turn import TurnState
from veery.system import files, lines
from veery.system.file_cache import until_changed

_OVER = ("success", "error", "cancelled")
_FROM_PROGRAM = ("<session_context>", "<hook_context>", "<state_snapshot>", "System: ")
_FILLER = "[The previous response was interrupted before it completed.]"  # added when it resumes
_TYPES = ("user", "gemini", "info", "warning", "error")


@until_changed
def _projects(registry: str) -> Json:
    return loose.table(loose.parse_object(files.read_bytes(registry)), "projects")


def written(config_dir: str, cwd: str) -> list[tuple[float, str]]:
    """The transcripts of a folder, each after the time when it was last written, newest first."""
    found = []
    for data in program.data_folders(config_dir):
        with suppress(OSError, ValueError):
            if project := loose.path(_projects(os.path.join(data, "projects.json")), cwd):
                folder = glob.escape(os.path.join(data, "tmp", project, "chats"))
                found += glob.glob(os.path.join(folder, "session-*.json*"))
    return sorted(((files.modified_at(path) or 0, path) for path in found), reverse=True)


def read(path: str) -> Log:
    """The conversation that the file is named for, which may be in another file."""
    folder, name = os.path.split(path)
    if (log := _read_file(path)).task or not (ending := re.search(r"-\w{8}\.jsonl$", name)):
        return log
    twins = sorted(glob.glob(f"{glob.escape(folder)}/session-*{ending[0]}"), reverse=True)
    return next((twin for twin in map(_read_file, twins) if twin.task), log)


def _read_file(path: str) -> Log:
    try:
        return _read(path)
    except FileNotFoundError:
        return Log("")
    except OSError as error:
        return Log(os.path.basename(path), path, claim=logs.unreadable(path, error.strerror or ""))


def first_entry(path: str) -> Json:
    return next(loose.objects(lines.forwards(path)), {})


def can_be_resumed(path: str) -> bool:
    """Whether Gemini will open the transcript, which takes a header and a prompt.

    It takes back a prompt that has failed, and does not count one that looks like a command.
    """
    first = None
    with suppress(OSError):
        for entry in loose.objects(lines.forwards(path, logs.READ_LIMIT)):
            if first is None and _prompt(entry).strip()[:1] not in "/?":
                first = loose.text(entry, "id")
            elif first and entry.get("$rewindTo") == first:
                first = None
    return first is not None and "sessionId" in first_entry(path)


@until_changed
def _read(path: str) -> Log:
    first = first_entry(path)
    session_id = loose.text(first, "sessionId")
    if not session_id and first.get("type") not in _TYPES and "$set" not in first:
        fault = logs.unreadable(path, "it has no header") if os.path.getsize(path) else None
        return Log(os.path.basename(path), path, claim=fault)
    start = loose.objects(lines.forwards(path))
    opening = (passage for entry in start for passage in passages_of(entry))
    turn = _last_turn(path)
    spoken = {p.role: p.text for entry in reversed(turn) for p in passages_of(entry)}
    return Log(
        session_id or os.path.basename(path),
        path,
        opened_at=parse_iso(first.get("startTime")) or timestamp(first),
        task=logs.first_prompt(opening).text,
        last_prompt=logs.first_prompt(p for entry in turn[-1:] for p in passages_of(entry)),
        claim=_claim(turn, path),
        recent_texts=tuple(spoken[role] for role in (Role.PROMPT, Role.REPLY) if role in spoken),
        subagents=_subagents(turn),
    )


def _messages(path: str, depth: int) -> Iterator[Json]:
    """A transcript's messages, newest first, each as it was last written."""
    seen = set()
    for entry in loose.objects(lines.backwards(path, depth, depth)):
        if (id := loose.text(entry, "id")) and id not in seen:
            seen.add(id)
            yield entry


def _last_turn(path: str) -> list[Json]:
    """The messages of the last turn, newest first, back to its prompt."""
    turn = []
    for entry in _messages(path, 2 << 20):
        turn.append(entry)
        if _prompt(entry):
            break
    return turn


def _text(entry: Json, key: str = "content") -> str:
    parts = (loose.text(p, "text") for p in loose.tables(entry, key) if not p.get("thought"))
    return loose.text(entry, key) or "".join(p for p in parts if not p.startswith(_FROM_PROGRAM))


def _prompt(entry: Json) -> str:
    """After a dismissed dialog, Gemini 0.57 files the first prompt again, behind its context."""
    parts = loose.tables(entry, "content")
    is_result = any("functionResponse" in part for part in parts)
    is_context = any(loose.text(part, "text").startswith(_FROM_PROGRAM[0]) for part in parts[:1])
    if entry.get("type") != "user" or is_result or is_context:
        return ""
    return _text(entry, "displayContent") or _text(entry)


def _open_calls(entry: Json) -> list[Json]:
    return [call for call in loose.tables(entry, "toolCalls") if call.get("status") not in _OVER]


def _claim(turn: list[Json], path: str) -> Claim | None:
    if turn and turn[0].get("type") not in _TYPES:
        return logs.unreadable(path, "its last message is of an unknown kind")
    for entry in turn:  # the results of cancelled calls can follow these
        if cut_short := _cut_short(entry):
            return cut_short._replace(final=True)
        if entry.get("type") == "gemini" and not entry.get("toolCalls"):
            break
    spoken = [entry for entry in turn if entry.get("type") == "gemini" or _prompt(entry)]
    if not spoken:
        return None
    last = spoken[0]
    at = max(map(timestamp, [last, *loose.tables(last, "toolCalls")]))
    if last.get("type") == "gemini" and not last.get("toolCalls") and _text(last):
        return logs.claim(State.IDLE, at, "a reply without a call", Reason.DONE, _text(last))
    claim = logs.claim(State.RUNNING, at, "a turn goes on")
    for call in _open_calls(last)[:1]:
        tool, arguments = loose.text(call, "name"), loose.table(call, "args")
        claim = logs.pending(tool, arguments, loose.text(call, "id"), at)
    return claim._replace(since=timestamp(turn[-1])) if claim.state is State.RUNNING else claim


def _cut_short(entry: Json) -> Claim | None:
    text, at = _text(entry), timestamp(entry)
    if entry.get("type") == "info" and text.startswith(("Request cancelled", "User cancelled")):
        return logs.claim(State.IDLE, at, text, Reason.INTERRUPTED)
    if entry.get("type") == "gemini" and text == _FILLER:
        return logs.claim(State.IDLE, at, "a reply never came", Reason.INTERRUPTED)
    if entry.get("type") == "error" and text.startswith("[API Error"):
        cause = payloads.failure(text.removeprefix("[").removesuffix("]"))
        return logs.failed(at, "an API error", cause)
    return None


def _subagents(turn: list[Json]) -> tuple[Task, ...]:
    """The working subagents. Each lasts as long as the call that started it."""
    tasks = []
    for call in _open_calls(turn[0]) if turn else ():
        if call.get("name") == "invoke_agent":
            given = loose.table(call, "args")
            kind, work = loose.text(given, "agent_name"), loose.word(given, "prompt")
            tasks.append(Task(loose.text(call, "id"), kind, work, timestamp(call)))
    return tuple(tasks)


def passages_of(entry: Json) -> Iterator[Passage]:
    at = timestamp(entry)
    if prompt := _prompt(entry):
        yield from (logs.start(at), Passage(Role.PROMPT, prompt, at))
    elif cut_short := _cut_short(entry):
        yield logs.end_as(cut_short)
    elif entry.get("type") == "gemini":
        if text := _text(entry):
            yield Passage(Role.REPLY, text, at)
            yield from [logs.end(TurnState.DONE, at)] * (not entry.get("toolCalls"))
        for call in loose.tables(entry, "toolCalls"):
            yield logs.call_passage(loose.text(call, "name"), loose.table(call, "args"), at)
    else:
        for part in loose.tables(entry, "content"):
            if result := loose.table(loose.table(part, "functionResponse"), "response"):
                output = loose.text(result, "output") or loose.text(result, "error")
                yield Passage(Role.RESULT, output, at)


def passages(path: str) -> Iterator[Passage]:
    """A transcript's passages, newest first."""
    for entry in _messages(path, logs.READ_LIMIT):
        yield from reversed(list(passages_of(entry)))


def new_passages_of(entry: Json) -> Iterator[Passage]:
    """The passages that an entry adds. A message is written with its text, then its open calls."""
    made = loose.tables(entry, "toolCalls")
    if len(_open_calls(entry)) == len(made):
        yield from (p for p in passages_of(entry) if p.role is Role.CALL or not made)
