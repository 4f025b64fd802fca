"""The tokens and costs in Claude Code's transcripts, and in what its status line has reported.

Titles, `/btw` and `/compact` leave no tokens in a transcript. Only its own figure has their cost.
"""

from collections.abc import Iterable

from veery.agents.common.conversations import tokens
from veery.agents.common.logs import timestamp
from veery.agents.protocols.conversations import Context, Excerpt, OwnCost, Request
from veery.model import loose
from veery.model.loose import Json
from veery.model.usage import Quota

_USUAL_WINDOW = 200_000  # tokens


def may_count(line: bytes) -> bool:
    return b'"usage"' in line or b'"cost-state"' in line or b'"compact_boundary"' in line


def requests(entries: Iterable[Json], session_id: str = "") -> list[Request]:
    """With the id of the log's own conversation, what a fork has taken over is marked."""
    last: dict[object, Json] = {}  # each part of a reply has a line, with the tokens so far
    for entry in entries:
        message = entry.get("message")
        if type(message) is dict and type(message.get("usage")) is dict:
            last[f"{message.get('id') or len(last)} {entry.get('requestId')}"] = entry
    return [found for entry in last.values() if (found := _request(entry, session_id))]


def _request(entry: Json, session_id: str) -> Request | None:
    message, usage = entry["message"], entry["message"]["usage"]
    counts = (
        tokens(usage, "input_tokens"),
        tokens(usage, "output_tokens"),
        tokens(usage, "cache_read_input_tokens"),
        tokens(usage, "cache_creation_input_tokens"),
    )
    if not any(counts):  # as in the replies that it makes up itself
        return None
    branch, made_in = loose.text(entry, "gitBranch"), entry.get("requestSessionId")
    is_copy = "forkedFrom" in entry or (made_in or entry.get("sessionId", session_id)) != session_id
    return Request(
        loose.text(message, "id") or loose.text(entry, "uuid") or f"{timestamp(entry)} {counts}",
        timestamp(entry),
        loose.text(message, "model"),
        *counts,
        min(tokens(loose.table(usage, "cache_creation"), "ephemeral_1h_input_tokens"), counts[3]),
        "fast" if usage.get("speed") == "fast" else "",
        "" if branch == "HEAD" or branch.startswith("worktree-agent-") else branch,
        # A side question repeats the conversation's replies, under new ids of requests.
        loose.text(entry, "requestId") if session_id and not entry.get("isSidechain") else "",
        bool(session_id) and is_copy,
        loose.number(entry, "costUSD"),
    )


def with_counts(excerpt: Excerpt, entries: list[Json]) -> Excerpt:
    """For the conversation's own log."""
    states = (entry for entry in reversed(entries) if entry.get("type") == "cost-state")
    return excerpt._replace(
        requests=requests(entries, excerpt.session_id),
        own_cost=_own_cost(next(states, {})),
        context=_context(entries),
    )


def _own_cost(state: Json) -> OwnCost | None:
    """It is written when the conversation is left."""
    usd, began = loose.number(state, "totalCostUSD"), loose.number(state, "startTime")
    if usd is None or not began or state.get("hasUnknownModelCost"):
        return None
    return OwnCost(usd, began / 1000, (began + (loose.number(state, "totalDuration") or 0)) / 1000)


def _context(entries: list[Json]) -> Context:
    compacted = None
    for entry in (entry for entry in reversed(entries) if not entry.get("isSidechain")):
        for last in requests([entry]):
            size = compacted or Context(last.at, last.prompt_tokens)
            return size._replace(model=last.model)
        if entry.get("subtype") == "compact_boundary" and not compacted:
            left = tokens(loose.table(entry, "compactMetadata"), "postTokens")
            compacted = Context(timestamp(entry), left)
    return compacted or Context()


def reported(excerpt: Excerpt, report: Json) -> Excerpt:
    """`report` has the facts that `statusline` finds, and their time."""
    at, usd, percent = (loose.number(report, key) for key in ("at", "cost", "context"))
    window = tokens(report, "window") or _USUAL_WINDOW
    if at and usd:
        excerpt = excerpt._replace(own_cost=OwnCost(usd, loose.number(report, "since") or 0, at))
    if at and percent is not None:
        excerpt = excerpt._replace(context=Context(at, round(percent * window / 100), "", window))
    windows = ((each, loose.number(each, "percent")) for each in loose.tables(report, "limits"))
    return excerpt._replace(
        quotas=[
            Quota(loose.word(each, "kind"), used, loose.number(each, "resets_at") or 0)
            for each, used in windows
            if used is not None
        ]
    )
