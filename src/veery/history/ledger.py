"""Records each request once, under the conversation that has made it, and with its cost."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b

from veery.agents.protocols.conversations import Excerpt, OwnCost, Request
from veery.history.prices import Prices
from veery.model.text import one_line
from veery.model.usage import Quota

_SAME_WINDOW_S = 600  # by which two reports of one reset can differ
# A reply that is written again has more output.
_RECORD = """
insert into requests (key, attempt, session, at, model, input, output, cache_read, cache_write,
    hour_write, speed, branch, is_copy, own_cost, estimate)
values (?1 + ?2 * exists (select 1 from requests where key = ?1 and attempt not in (0, ?2)),
    ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
on conflict (key) do update set
    (input, output, cache_read, cache_write, hour_write, estimate) = (?6, ?7, ?8, ?9, ?10, ?15),
    own_cost = coalesce(?14, own_cost),
    -- The original takes a request back from a copy.
    session = iif(is_copy > ?13, ?3, session), at = iif(is_copy > ?13, ?4, at),
    branch = iif(is_copy > ?13, ?12, branch), is_copy = min(is_copy, ?13)
where ?7 >= output
"""
_name = lru_cache(maxsize=1024)(one_line)


def session_of(database: sqlite3.Connection, program: str, session_id: str) -> int:
    key = [program, one_line(session_id)]
    database.execute("insert or ignore into sessions (program, session_id) values (?, ?)", key)
    query = "select id from sessions where program = ? and session_id = ?"
    return int(database.execute(query, key).fetchone()[0])


def held_by(database: sqlite3.Connection, worker_id: str, sessions: Iterable[int]) -> set[int]:
    """These sessions and all that the worker has held before: its record has only the latest."""
    rows = ((worker_id, session) for session in sessions)
    database.executemany("insert or ignore into held values (?, ?)", rows)
    query = "select session from held where worker = ?"
    return {session for (session,) in database.execute(query, [worker_id])}


def record(
    database: sqlite3.Connection, prices: Prices, program: str, folder: str, excerpt: Excerpt
) -> None:
    _record_quotas(database, program, folder, excerpt.quotas)
    if not (excerpt.requests or excerpt.own_cost):
        return
    session = session_of(database, program, excerpt.session_id)
    _record_requests(database, prices, session, excerpt.requests)
    if any(request.is_copy for request in excerpt.requests):
        database.execute("update sessions set is_fork = 1 where id = ?", [session])
    if own := excerpt.own_cost:
        query = "select own_cost from sessions where id = ?"
        if own.at >= _decode(database.execute(query, [session]).fetchone()[0]).at:
            query = "update sessions set own_cost = ? where id = ?"
            database.execute(query, [json.dumps(own), session])


def _record_requests(
    database: sqlite3.Connection, prices: Prices, session: int, requests: Iterable[Request]
) -> None:
    rows = []
    for id, at, model, new, out, read, put, hour, speed, branch, attempt, is_copy, own in requests:
        key = int.from_bytes(blake2b(id.encode(errors="replace"), digest_size=7).digest())
        priced = at, _name(model) or "unknown", new, out, read, put, hour, speed
        about = _name(branch), int(is_copy), own, prices.estimate(*priced)
        rows.append((key, zlib.crc32(attempt.encode(errors="replace")), session, *priced, *about))
    database.executemany(_RECORD, rows)


def _record_quotas(
    database: sqlite3.Connection, program: str, folder: str, quotas: Sequence[Quota]
) -> None:
    """An agent at rest goes on telling an old figure, and within a window the use only grows."""
    database.executemany(
        f"""insert into quotas values (?1, ?2, ?3, ?4, ?5) on conflict (program, folder, kind)
        do update set used_percent = ?2, resets_at = ?3
        where ?3 > resets_at + {_SAME_WINDOW_S}
            or (?3 > resets_at - {_SAME_WINDOW_S} and ?2 > used_percent)""",
        [(*quota[:3], program, os.fsencode(folder)) for quota in quotas],
    )


def _decode(stored: str | None) -> OwnCost:
    return OwnCost(*json.loads(stored)) if stored else OwnCost(0, 0, 0)


def share_out(database: sqlite3.Connection, prices: Prices, sessions: Iterable[int] | None) -> None:
    """Make the requests of these sessions, or of all, cost what their program says.

    All their logs must have been read.
    """
    query = "select id from sessions where own_cost is not shared_out"
    for session in [id for (id,) in database.execute(query)] if sessions is None else sessions:
        _share_out(database, prices, session)


def _share_out(database: sqlite3.Connection, prices: Prices, session: int) -> None:
    """What the figure has grown by goes to the requests that it newly covers, by their estimates.

    A fork's first figure includes its parent's, and one that has begun anew after a crash lacks the
    earlier part. Such a figure is only the start for the next, and the estimates stand until then.
    """
    query = "select own_cost, shared_out, is_fork, estimated_until from sessions where id = ?"
    stored, stored_before, is_fork, until = database.execute(query, [session]).fetchone()
    if not stored:
        return
    own, before = _decode(stored), _decode(stored_before)
    covered = database.execute(
        """select id, at, estimate, input + cache_write + 5 * output + 0.1 * cache_read
        from requests
        where session = ? and own_cost is null and not is_copy and at > ? and at <= ?""",
        [session, until, own.at],
    ).fetchall()
    estimates = [estimate or 0 for _, _, estimate, _ in covered]
    grown, began = own.usd - before.usd, before.at or min((row[1] for row in covered), default=0)
    has_gap = own.since > began and grown < sum(estimates) and own != before
    if grown < 0 or has_gap or (is_fork and not stored_before):
        until = own.at
    elif covered:
        weights = estimates if all(estimates) else [row[3] for row in covered]
        share = grown / sum(weights)
        shares = ((weight * share, row[0]) for weight, row in zip(weights, covered, strict=True))
        database.executemany("update requests set own_cost = ? where id = ?", shares)
    elif grown:  # for a request that no log has
        query = "select model, branch from requests where session = ? order by at desc limit 1"
        model, branch = database.execute(query, [session]).fetchone() or ("", "")
        unlogged = Request(f"{session} {own}", own.at, model, 0, 0, branch=branch, own_cost=grown)
        _record_requests(database, prices, session, [unlogged])
    query = "update sessions set shared_out = own_cost, estimated_until = ? where id = ?"
    database.execute(query, [until, session])
