"""The tokens in a rollout of Codex.

Each request has a `token_usage_record`. Earlier versions have only the event `token_count`, which
is repeated, and which a fork or a subagent replays from its parent's rollout with new times.
"""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from veery.agents.codex.rollouts import WINDOWS
from veery.agents.common.conversations import tokens
from veery.agents.common.logs import timestamp
from veery.agents.protocols.conversations import Context, Cursor, Excerpt, Request
from veery.model import loose
from veery.model.loose import Json
from veery.model.usage import Quota

_MARKS = (b'"token_', b'"turn_context"', b'_started"', b'"session_meta"')
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_UUID_LENGTH = 36


@dataclass
class _Memo:
    model: str = ""
    turn: str = ""  # where turns have no ids, the thread that the replayed ones are from
    total: str = "[0, 0, 0, 0]"
    has_records: bool = False
    has_base: bool = False  # its totals go on from those of another rollout, which it leaves out


def may_count(line: bytes) -> bool:
    return any(map(line[:200].__contains__, _MARKS))


def counted(thread: str, entries: Iterable[Json], end: Cursor) -> Excerpt:
    memo, requests = _Memo(*json.loads(end.memo or "[]")), list[Request | None]()
    context, quotas = Context(), dict[str, Quota]()
    for entry in entries:
        kind, item, at = entry.get("type"), loose.table(entry, "payload"), timestamp(entry)
        if len(turn := loose.text(item, "turn_id")) == _UUID_LENGTH:
            memo.turn = turn
        if kind == "session_meta":
            origins = ("forked_from_id", "parent_thread_id", "id")
            memo.turn = next(filter(None, (loose.text(item, key) for key in origins)), "")
            memo.turn, memo.has_base = f"from {memo.turn}", "history_base" in item
        elif kind in ("turn_context", "token_usage_record"):
            memo.model = loose.text(item, "model") or memo.model
        if kind == "token_usage_record":
            memo.has_records, counts = True, _counts(item, "usage")
            id = f"{loose.text(item, 'response_id')} {_counts(item, 'thread_token_usage')}"
            requests.append(_request(id, at, counts, memo, thread))
        elif item.get("type") == "token_count":
            quotas |= _quotas(loose.table(item, "rate_limits"))
            if info := loose.table(item, "info"):
                requests.append(_from_event(info, at, memo, thread))
                size = tokens(loose.table(info, "last_token_usage"), "total_tokens")
                context = Context(at, size, memo.model, tokens(info, "model_context_window"))
    return Excerpt(
        Cursor(end.position, json.dumps(astuple(memo))),
        requests=list(filter(None, requests)),
        context=context,
        quotas=list(quotas.values()),
    )


def _counts(source: Json, key: str) -> list[int]:
    return [tokens(loose.table(source, key), name) for name in _COUNTS]


def _from_event(info: Json, at: float, memo: _Memo, thread: str) -> Request | None:
    before, total = json.loads(memo.total), _counts(info, "total_token_usage")
    memo.total = json.dumps(total)
    if memo.has_records or total == before or (memo.has_base and not memo.model):
        return None
    grown = [max(now - then, 0) for now, then in zip(total, before, strict=True)]
    counts = _counts(info, "last_token_usage") if "last_token_usage" in info else grown
    return _request(memo.total, at, counts, memo, thread)


def _request(id: str, at: float, counts: list[int], memo: _Memo, thread: str) -> Request | None:
    prompt, output, read, written = counts
    is_older = memo.turn[14:15] == "7" == thread[14:15] and memo.turn < thread  # UUIDs of the time
    request = Request(f"{memo.turn} {id}", at, memo.model, max(prompt - read - written, 0), output)
    if not any(counts):
        return None
    return request._replace(cache_read=read, cache_write=written, is_copy=is_older)


def _quotas(limits: Json) -> dict[str, Quota]:
    found = {}
    for window in (loose.table(limits, name) for name in ("primary", "secondary")):
        minutes, used = loose.number(window, "window_minutes"), loose.number(window, "used_percent")
        if minutes and used is not None and limits.get("limit_id") in (None, "codex"):
            kind = WINDOWS.get(minutes, f"{minutes / 60:g}_hour")
            found[kind] = Quota(kind, used, loose.number(window, "resets_at") or 0)
    return found
