"""A program's own record of a conversation, in words that are the same for all of them."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from veery.agents.common import payloads
from veery.agents.hooks.summary import Prompt
from veery.model.evidence import Claim, Exchange, Source, Task
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.text import one_line, plain
from veery.model.times import parse_iso

READ_LIMIT = 16 << 20  # bytes: how far back a log is read on request


class Log(NamedTuple):
    session_id: str
    path: str = ""  # empty until something has been written
    cwd: str = ""
    opened_at: float = 0.0
    name: str = ""
    task: str = ""
    last_prompt: Prompt = Prompt()
    version: str = ""
    claim: Claim | None = None  # None before the first turn, and UNKNOWN for an unknown format
    recent_texts: tuple[str, ...] = ()  # of the last turn, which its screen is likely to show
    subagents: tuple[Task, ...] = ()


class Role(Enum):
    PROMPT = auto()
    REPLY = auto()
    CALL = auto()
    RESULT = auto()
    NOTE = auto()  # filed as the user's, though it is no prompt


class Passage(NamedTuple):
    role: Role
    text: str
    at: float
    options: tuple[str, ...] = ()  # the answers that a call offers
    message: str = ""  # an id that the parts of one reply share
    heading: str = ""  # of a call, to show before its text


def timestamp(entry: Json) -> float:
    return parse_iso(entry.get("timestamp")) or 0


def call_passage(tool: str, arguments: Json, at: float) -> Passage:
    return Passage(Role.CALL, payloads.describe(tool, arguments), at, payloads.options(arguments))


def first_prompt(passages: Iterable[Passage]) -> Prompt:
    """The first of these passages that is a prompt."""
    return next((Prompt(p.at, p.text) for p in passages if p.role is Role.PROMPT), Prompt())


def claim(state: State, at: float, note: str, why: Reason | None = None, text: str = "") -> Claim:
    return Claim(Source.TRANSCRIPT, state, at, why, one_line(text), note)


def pending(tool: str, arguments: Json, call: str, at: float) -> Claim:
    """The claim for a call without a result. Only a question is sure to be waiting for someone."""
    reason = payloads.dialog_reason(tool)
    state = State.RUNNING if reason is Reason.PERMISSION else State.WAITING
    text = payloads.describe(tool, arguments)
    return claim(state, at, "a tool call has no result", reason, text)._replace(call=call)


def unreadable(path: str, cause: str) -> Claim:
    return claim(State.UNKNOWN, 0, f"cannot understand {path}: {cause}")._replace(certain=False)


def exchange(newest_first: Iterable[Passage], waiting: bool) -> Exchange:
    last: dict[Role, Passage] = {}
    for passage in newest_first:
        later = last.get(passage.role)
        if later and later.message and later.message == passage.message:
            last[passage.role] = later._replace(text=f"{passage.text}\n\n{later.text}")
        elif passage.role is not Role.CALL or not last.keys() & {Role.PROMPT, Role.RESULT}:
            last.setdefault(passage.role, passage)
        if Role.PROMPT in last and Role.REPLY in last:
            break
    prompt, reply = (last[role].text if role in last else "" for role in (Role.PROMPT, Role.REPLY))
    end = Exchange(prompt, reply)
    if waiting and (call := last.get(Role.CALL)):
        end = end._replace(pending=call.text, options=call.options)
    return end


def render(passages: Iterable[Passage]) -> list[str]:
    """A conversation as lines to read, with an empty one after each passage."""
    lines = []
    for role, text, _, _, _, heading in passages:
        shown = text.strip("\n")
        if role is Role.CALL:
            shown = f"[{heading}] {one_line(text)}".rstrip() if heading else f"[{one_line(text)}]"
        elif role is not Role.REPLY:
            shown = f"  {one_line(text)}" if role is Role.RESULT else f"> {shown}"
        lines += [*plain(shown).split("\n"), ""] if heading or text.strip() else []
    return lines
