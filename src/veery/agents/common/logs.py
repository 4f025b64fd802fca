"""A program's own record of a conversation, in words that are the same for all of them."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from veery.agents.common import payloads
from veery.agents.hooks.summary import Prompt
from veery.model.evidence import Claim, PendingCall, Source, Task
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.text import one_line, plain
from veery.model.times import parse_iso
from veery.model.turn import LoggedTurn, TurnState

READ_LIMIT = 16 << 20  # bytes: how far back a log is read on request
_OVERLOADED = r"(?i)overloaded|at capacity|high (demand|load)"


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
    START = auto()  # of a turn. A prompt without one has joined the turn that was running.
    END = auto()  # of a turn; its text is the cause of a failure


class Passage(NamedTuple):
    role: Role
    text: str
    at: float
    call: tuple[str, Json] | None = None  # its tool and arguments
    message: str = ""  # an id that the parts of one reply share
    heading: str = ""  # of a call, to show before its text
    ending: TurnState | None = None  # of an END


def timestamp(entry: Json) -> float:
    return parse_iso(entry.get("timestamp")) or 0


def call_passage(tool: str, arguments: Json, at: float) -> Passage:
    return Passage(Role.CALL, payloads.describe(tool, arguments), at, (tool, arguments))


def start(at: float) -> Passage:
    return Passage(Role.START, "", at)


def end(ending: TurnState, at: float, cause: str = "") -> Passage:
    return Passage(Role.END, cause, at, ending=ending)


def end_as(rest: Claim) -> Passage:
    """The end of a turn that has left the agent in this state."""
    if rest.state is State.ERROR:
        return end(TurnState.FAILED, rest.at, rest.detail)
    return end(TurnState.DONE if rest.reason is Reason.DONE else TurnState.INTERRUPTED, rest.at)


def first_prompt(passages: Iterable[Passage]) -> Prompt:
    """The first of these passages that is a prompt."""
    return next((Prompt(p.at, p.text) for p in passages if p.role is Role.PROMPT), Prompt())


def claim(state: State, at: float, note: str, why: Reason | None = None, text: str = "") -> Claim:
    return Claim(Source.TRANSCRIPT, state, at, why, one_line(text), note)


def failed(at: float, note: str, cause: str, status: object = None) -> Claim:
    """The claim for a turn that the API has ended. `status` is that of its answer, if known."""
    overloaded = status in (503, 529) or bool(re.search(_OVERLOADED, cause))
    return claim(State.ERROR, at, note, Reason.API, cause)._replace(overloaded=overloaded)


def pending(tool: str, arguments: Json, call: str, at: float) -> Claim:
    """The claim for a call without a result. Only a question is sure to be waiting for someone."""
    reason = payloads.dialog_reason(tool)
    state = State.RUNNING if reason is Reason.PERMISSION else State.WAITING
    text = payloads.describe(tool, arguments)
    return claim(state, at, "a tool call has no result", reason, text)._replace(call=call)


def unreadable(path: str, cause: str) -> Claim:
    return claim(State.UNKNOWN, 0, f"cannot understand {path}: {cause}")._replace(certain=False)


def turns(newest_first: Iterable[Passage]) -> Iterator[LoggedTurn]:
    """Each prompt with the last reply after it, and with the end of its turn."""
    turn, message = LoggedTurn("", 0), ""
    has_prompt = has_work = False
    for passage in newest_first:
        if passage.role in (Role.START, Role.END) and has_prompt:
            turn, has_prompt, has_work = LoggedTurn("", 0, is_latest=False), False, False
        match passage.role:
            case Role.PROMPT:
                has_prompt = True
                yield turn._replace(prompt=passage.text, at=passage.at)
            case Role.END if not has_work and turn.ending in (None, TurnState.DONE):
                ended_at, cause = turn.ended_at or passage.at, one_line(passage.text)
                turn = turn._replace(ending=passage.ending, ended_at=ended_at, cause=cause)
            case Role.REPLY if not turn.reply:
                turn, message = turn._replace(reply=passage.text), passage.message
            case Role.REPLY if message and message == passage.message:
                turn = turn._replace(reply=f"{passage.text}\n\n{turn.reply}")
        has_work = has_work or passage.role in (Role.REPLY, Role.CALL)
    if has_work and not has_prompt:
        yield turn


def pending_call(newest_first: Iterable[Passage]) -> PendingCall:
    """The last call, unless it has had its result."""
    from veery.agents.common import calls  # which a scan does without

    ends = (p for p in newest_first if p.role in (Role.CALL, Role.RESULT, Role.PROMPT))
    last = next(ends, None)
    return calls.pending(*last.call, last.text) if last and last.call else PendingCall()


def render(passages: Iterable[Passage]) -> list[str]:
    """A conversation as lines to read, with an empty one after each passage."""
    lines = []
    for role, text, _, _, _, heading, _ in passages:
        shown = text.strip("\n")
        if role is Role.CALL:
            shown = f"[{heading}] {one_line(text)}".rstrip() if heading else f"[{one_line(text)}]"
        elif role not in (Role.REPLY, Role.END):
            shown = f"  {one_line(text)}" if role is Role.RESULT else f"> {shown}"
        lines += [*plain(shown).split("\n"), ""] if heading or text.strip() else []
    return lines
