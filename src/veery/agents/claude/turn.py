"""Where a conversation stands, by the end of its transcript."""

from itertools import tee
from typing import NamedTuple

from veery.agents.claude import tools, transcript
from veery.agents.claude.events import failure
from veery.agents.common import payloads
from veery.agents.common.logs import timestamp
from veery.agents.hooks.summary import Prompt
from veery.model import loose
from veery.model.evidence import Claim, Source
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.text import one_line
from veery.system import lines
from veery.system.memo import until_changed

_FINISHED = ("end_turn", "stop_sequence", "refusal")


class Call(NamedTuple):
    """A tool call that has no result yet."""

    id: str
    tool: str
    arguments: Json
    at: float
    started: bool  # past its dialog, if it had one


class Turn(NamedTuple):
    claim: Claim | None = None  # None if the conversation has had no turn
    pending: tuple[Call, ...] = ()  # in the order of the calls
    past: frozenset[str] = frozenset()  # calls known to have started or ended
    moved_at: float = 0  # when the last of those did
    last_prompt: Prompt = Prompt()


@until_changed
def read(path: str, *, subagent: bool = False) -> Turn:
    """Raises OSError."""
    claim: Claim | None = None
    closing: Json | None = None
    pending: list[Call] = []
    started: set[str] = set()
    ended: set[str] = set()
    moved_at, compacted_at, reply_id = 0.0, 0.0, None
    tail, same_tail = tee(lines.backwards(path))
    for entry in transcript.entries(tail):
        kind = entry.get("type")
        if entry.get("isSidechain") and not subagent:
            continue
        if kind == "call-started":
            started.add(loose.text(entry, "toolUseId"))
            moved_at = max(moved_at, timestamp(entry))
        elif kind == "system" and entry.get("subtype") == "turn_duration":
            if claim:
                break
            closing = closing or entry
        elif kind == "system" and loose.table(entry, "compactMetadata").get("trigger") == "manual":
            compacted_at = compacted_at or (0 if claim else timestamp(entry))
        elif kind == "user":
            results = transcript.blocks(entry, "tool_result")
            ended |= {loose.text(result, "tool_use_id") for result in results}
            moved_at = max(moved_at, timestamp(entry) if results else 0)
            told = _after_user(entry, bool(results))
            claim = claim or told
            if told and not results:
                break
        elif kind == "assistant":
            # One reply is spread over several entries, with results in between.
            id = loose.table(entry, "message").get("id")
            if reply_id is not None and id != reply_id:
                break
            claim = claim or _after_assistant(entry)
            pending[:0] = _calls(entry, started, ended)
            reply_id = id
            if id is None or (claim and claim.state is not State.RUNNING):
                break
    if claim and closing:
        claim = _closed(claim, closing)
    if claim and compacted_at and claim.state is State.ERROR:  # /compact cures a full context
        claim = Claim(Source.TRANSCRIPT, State.IDLE, compacted_at, Reason.READY, note="/compact")
    if claim is None or claim.state is not State.RUNNING or closing:
        pending = []
    prompt = Prompt() if subagent else transcript.last_prompt(same_tail)
    return Turn(claim, tuple(pending), frozenset(started | ended), moved_at, prompt)


def _claim(entry: Json, state: State, note: str, reason: Reason | None = None) -> Claim:
    return Claim(Source.TRANSCRIPT, state, timestamp(entry), reason, note=note)


def _calls(entry: Json, started: set[str], ended: set[str]) -> list[Call]:
    return [
        Call(
            id, loose.text(use, "name"), loose.table(use, "input"), timestamp(entry), id in started
        )
        for use in transcript.blocks(entry, "tool_use")
        if (id := loose.text(use, "id")) not in ended
    ]


def _after_user(entry: Json, has_results: bool) -> Claim | None:
    text = transcript.text_of(entry)
    if transcript.is_interruption(text):
        return _claim(entry, State.IDLE, "an interruption", Reason.INTERRUPTED)._replace(final=True)
    if has_results:
        return _claim(entry, State.RUNNING, "a tool's result")
    if entry.get("hookFeedback") or text.startswith("Stop hook feedback"):
        return _claim(entry, State.RUNNING, "a Stop hook sent it back to work")
    aside = entry.get("isMeta") or entry.get("isCompactSummary") or transcript.is_local(text)
    if aside and not entry.get("turnOrigin"):
        return None
    return _claim(entry, State.RUNNING, "a prompt")


def _after_assistant(entry: Json) -> Claim | None:
    text, stop = transcript.text_of(entry), transcript.stop_reason(entry)
    if entry.get("isApiErrorMessage"):
        claim = _claim(entry, State.ERROR, "an API error", Reason.API)
        return claim._replace(detail=failure(loose.text(entry, "error"), text), final=True)
    if transcript.is_filler(entry):
        return None
    note = f"a reply with stop_reason {stop or 'null'}"
    if stop in ("tool_use", "pause_turn") or transcript.blocks(entry, "tool_use"):
        return _claim(entry, State.RUNNING, note)
    if not text and stop not in _FINISHED:
        return _claim(entry, State.RUNNING, "thinking")
    claim = _claim(entry, State.IDLE, note, Reason.DONE)
    return claim._replace(detail=one_line(text), certain=stop in _FINISHED)


def _closed(claim: Claim, closing: Json) -> Claim:
    """The agent writes `turn_duration` once the turn is over, Stop hooks and all."""
    at = max(claim.at, timestamp(closing))
    if loose.number(closing, "pendingBackgroundAgentCount"):
        note = "the end of a turn, with subagents at work"
        return Claim(Source.TRANSCRIPT, State.RUNNING, at, note=note)
    if claim.state is State.RUNNING:
        claim = claim._replace(state=State.IDLE, reason=Reason.DONE, note="the end of a turn")
    return claim._replace(at=at, certain=True, final=True)


def with_call(claim: Claim, call: Call) -> Claim:
    """Add what the agent does, or asks about if it turns out that a dialog is open."""
    reason = payloads.dialog_reason(call.tool)
    claim = claim._replace(detail=tools.summary(call.tool, call.arguments))
    if call.started and reason is Reason.PERMISSION:
        return claim
    claim = claim._replace(reason=reason, call=call.id, note=f"a call of {call.tool}, unanswered")
    if reason is Reason.PERMISSION:
        return claim
    return claim._replace(state=State.WAITING, since=call.at)  # these tools always ask
