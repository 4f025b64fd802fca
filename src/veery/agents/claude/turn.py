"""Reads the state of a conversation from the end of its transcript."""

from itertools import tee
from typing import NamedTuple

from veery.agents.claude import transcript
from veery.agents.claude.events import call_summary, failure
from veery.agents.common import logs, payloads
from veery.agents.common.logs import timestamp
from veery.agents.hooks.summary import Prompt
from veery.model import loose
from veery.model.evidence import Claim
from veery.model.limit import Limit
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.system import lines
from veery.system.file_cache import until_changed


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
    """The last turn of the transcript at `path`. Raises OSError."""
    claim: Claim | None = None
    closing: Json | None = None
    pending: list[Call] = []
    started: set[str] = set()
    ended: set[str] = set()
    moved_at, compacted_at, reply_id = 0.0, 0.0, None
    notice = ""  # the latest on whether it continues after a limit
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
        elif entry.get("subtype") == "informational" and not (claim or notice):
            text = loose.text(entry, "content")
            notice = text if text.startswith(("Usage limit", "Automatic continue")) else ""
        elif kind == "user":
            results = transcript.blocks(entry, "tool_result")
            ended |= {loose.text(result, "tool_use_id") for result in results}
            moved_at = max(moved_at, timestamp(entry) if results else 0)
            implied = _after_user(entry, bool(results))
            claim = claim or implied
            if implied and not results:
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
    if claim and claim.limit and "automatically" in notice:  # else it is cancelled or turned off
        claim = claim._replace(limit=claim.limit._replace(continues=True))
    if claim and closing:
        claim = _closed(claim, closing)
    if claim and compacted_at and claim.state is State.ERROR:  # /compact cures a full context
        claim = logs.claim(State.IDLE, compacted_at, "/compact", Reason.READY)
    if claim is None or claim.state is not State.RUNNING or closing:
        pending = []
    prompt = Prompt() if subagent else transcript.last_prompt(same_tail)
    return Turn(claim, tuple(pending), frozenset(started | ended), moved_at, prompt)


def _calls(entry: Json, started: set[str], ended: set[str]) -> list[Call]:
    at = timestamp(entry)
    return [
        Call(id, loose.text(use, "name"), loose.table(use, "input"), at, id in started)
        for use in transcript.blocks(entry, "tool_use")
        if (id := loose.text(use, "id")) not in ended
    ]


def _after_user(entry: Json, has_results: bool) -> Claim | None:
    text, at = transcript.text_of(entry), timestamp(entry)
    if transcript.is_interruption(text):
        claim = logs.claim(State.IDLE, at, "an interruption", Reason.INTERRUPTED)
        return claim._replace(final=True)
    if has_results:
        return logs.claim(State.RUNNING, at, "a tool's result")
    if entry.get("hookFeedback") or text.startswith("Stop hook feedback"):
        return logs.claim(State.RUNNING, at, "a Stop hook sent it back to work")
    aside = entry.get("isMeta") or entry.get("isCompactSummary") or transcript.is_local(text)
    if aside and not entry.get("turnOrigin"):
        return None
    return logs.claim(State.RUNNING, at, "a prompt")


def _after_assistant(entry: Json) -> Claim | None:
    text, stop, at = transcript.text_of(entry), transcript.stop_reason(entry), timestamp(entry)
    if entry.get("isApiErrorMessage"):
        cause = failure(loose.text(entry, "error"), text)
        failed = logs.failed(at, "an API error", cause, entry.get("apiErrorStatus"))
        return failed._replace(final=True, limit=_limit(entry))
    if transcript.is_filler(entry):
        return None
    note = f"a reply with stop_reason {stop or 'null'}"
    if stop in ("tool_use", "pause_turn") or transcript.blocks(entry, "tool_use"):
        return logs.claim(State.RUNNING, at, note)
    if not text and stop not in transcript.FINISHED:
        return logs.claim(State.RUNNING, at, "thinking")
    done = logs.claim(State.IDLE, at, note, Reason.DONE, text)
    return done._replace(certain=stop in transcript.FINISHED)


def _limit(entry: Json) -> Limit | None:
    quota = loose.table(entry, "quotaLimits")
    if quota.get("status") != "rejected":
        return None
    return Limit(
        loose.word(quota, "rateLimitType") or Limit().kind, loose.number(quota, "resetsAt")
    )


def _closed(claim: Claim, closing: Json) -> Claim:
    """The claim after `turn_duration`, which is written once the turn and its Stop hooks end."""
    at = max(claim.at, timestamp(closing))
    if loose.number(closing, "pendingBackgroundAgentCount"):
        return logs.claim(State.RUNNING, at, "the end of a turn, with subagents at work")
    if claim.state is State.RUNNING:
        claim = claim._replace(state=State.IDLE, reason=Reason.DONE, note="the end of a turn")
    return claim._replace(at=at, certain=True, final=True)


def with_call(claim: Claim, call: Call) -> Claim:
    """Add what the agent does, or asks about if it turns out that a dialog is open."""
    reason = payloads.dialog_reason(call.tool)
    claim = claim._replace(detail=call_summary(call.tool, call.arguments))
    if call.started and reason is Reason.PERMISSION:
        return claim
    claim = claim._replace(reason=reason, call=call.id, note=f"a call of {call.tool}, unanswered")
    if reason is Reason.PERMISSION:
        return claim
    return claim._replace(state=State.WAITING, since=call.at)  # these tools always ask
