"""A program's own record of a conversation, in words that are the same for all of them."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from veery.agents.common import calls
from veery.agents.hooks import payloads
from veery.agents.hooks.summary import Prompt
from veery.model.evidence import Claim, Exchange, Source, Task
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.text import one_line, plain

DEPTH = 16 << 20  # how far back a log is read on request


class Log(NamedTuple):
    session_id: str
    path: str = ""  # empty until something has been written
    cwd: str = ""
    opened_at: float = 0.0
    name: str = ""
    task: str = ""
    last_prompt: Prompt = Prompt()
    version: str = ""
    claim: Claim | None = None  # None before the first turn, and UNKNOWN for a strange format
    last_words: tuple[str, ...] = ()  # of the last turn, which its screen is likely to show
    subagents: tuple[Task, ...] = ()


class Role(Enum):
    PROMPT = auto()
    REPLY = auto()
    CALL = auto()
    RESULT = auto()


class Passage(NamedTuple):
    role: Role
    text: str
    at: float
    options: tuple[str, ...] = ()


def call_passage(tool: str, arguments: Json, at: float) -> Passage:
    return Passage(Role.CALL, calls.describe(tool, arguments), at, payloads.options(arguments))


def first_prompt(passages: Iterable[Passage]) -> Prompt:
    """The first of these passages that is a prompt."""
    return next((Prompt(p.at, p.text) for p in passages if p.role is Role.PROMPT), Prompt())


def claim(
    state: State, at: float, note: str, reason: Reason | None = None, text: str = ""
) -> Claim:
    return Claim(Source.TRANSCRIPT, state, at, reason, one_line(text), note)


def pending(tool: str, arguments: Json, call: str, at: float) -> Claim:
    """A call without a result. Only a question is sure to be waiting for someone."""
    reason = calls.dialog_reason(tool)
    state = State.RUNNING if reason is Reason.PERMISSION else State.WAITING
    text = calls.describe(tool, arguments)
    return claim(state, at, "a tool call has no result", reason, text)._replace(call=call)


def strange(path: str, cause: str) -> Claim:
    return claim(State.UNKNOWN, 0, f"cannot understand {path}: {cause}")._replace(certain=False)


def exchange(newest_first: Iterable[Passage], waiting: bool) -> Exchange:
    last: dict[Role, Passage] = {}
    for passage in newest_first:
        if passage.role is not Role.CALL or not last.keys() & {Role.PROMPT, Role.RESULT}:
            last.setdefault(passage.role, passage)
        if Role.PROMPT in last and Role.REPLY in last:
            break
    said = Exchange(reply=last[Role.REPLY].text if Role.REPLY in last else "")
    if prompt := last.get(Role.PROMPT):
        said = said._replace(prompt=prompt.text, prompt_at=prompt.at)
    if waiting and (call := last.get(Role.CALL)):
        said = said._replace(pending=call.text, options=call.options)
    return said


def retell(passages: Iterable[Passage]) -> list[str]:
    lines = []
    for role, text, _, _ in passages:
        shown = {
            Role.PROMPT: f"> {text}",
            Role.REPLY: text,
            Role.CALL: f"[{one_line(text)}]",
            Role.RESULT: f"  {one_line(text)}",
        }[role]
        lines += [*plain(shown).split("\n"), ""] if text.strip() else []
    return lines
