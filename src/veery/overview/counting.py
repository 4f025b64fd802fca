"""Reads what agents' logs have gained, and stores each agent's usage for the scans."""

import datetime
import math
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress

from veery.agents import PROGRAMS, role
from veery.agents.protocols.conversations import Context
from veery.config.keys.usage import DAILY_BUDGET
from veery.config.settings import Settings
from veery.history import database, ledger, totals
from veery.history.update import Log, Update, context_of
from veery.model.errors import VeeryError
from veery.model.usage import Usage
from veery.overview.places import placer
from veery.overview.usage import Subject, stored
from veery.store import counts, workers
from veery.store.counts import Count, Counts, Today

_KEPT_FOR_S = 86400


def count(subjects: Sequence[Subject], settings: Settings, timeout_s: float = math.inf) -> Counts:
    """Returns all that is stored then. Raises LockHeld if the index stays in use for long."""

    def work(index: sqlite3.Connection) -> Counts:
        update = Update(index, settings, placer(), timeout_s=timeout_s)
        before, now = stored(settings), time.time()
        agents = {id: own for id, own in before.agents.items() if now - own.at < _KEPT_FOR_S}
        agents |= {subject.id: _count(index, update, subject) for subject in subjects}
        today = _today(index, update, before.today) if settings.get(DAILY_BUDGET) else Today()
        counted = Counts(before.prices, agents, tuple(totals.quotas(index, now)), today)
        index.commit()
        counts.save(counted)
        return counted

    return database.using(work, timeout_s=min(timeout_s / 3, 3600))


def _count(index: sqlite3.Connection, update: Update, subject: Subject) -> Count:
    began, signs, context, is_whole = time.time(), list[str](), Context(), True
    sessions = set[int]()
    for program, transcript in _conversations(subject):
        try:
            folder, stamped, own_signs = role(program, "conversations").family(transcript)
        except OSError:
            stamped, own_signs = [], [transcript]
        logs = [Log(program, folder, *each) for each in stamped]
        is_whole &= update.only(logs)
        for session_id, found in filter(None, (context_of(index, log) for log in logs[:1])):
            sessions.add(ledger.session_of(index, program, session_id))
            context = found if transcript == subject.transcript else context
        signs += own_signs
    if is_whole:
        ledger.share_out(index, update.prices, sessions)
    if subject.is_worker:
        sessions = ledger.held_by(index, subject.id, sessions)
    usage = Usage(context.model or None, *totals.of_sessions(index, sessions))
    usage = usage._replace(context_percent=_percent(context, update), counting=not is_whole)
    stamp = counts.settled_stamp(signs, began) if is_whole else counts.UNSETTLED
    return Count(began, subject.transcript, tuple(signs), stamp, usage)


def _conversations(subject: Subject) -> list[tuple[str, str]]:
    """Each as its program and its transcript."""
    found = [(subject.program, subject.transcript)]
    with suppress(VeeryError):
        worker = workers.find(subject.id) if subject.is_worker else None
        found += [(c.program, c.transcript) for c in worker.conversations] if worker else []
    return [each for each in dict.fromkeys(found) if each[0] in PROGRAMS and each[1]]


def _percent(context: Context, update: Update) -> float | None:
    """More than fits shows that the window is not the one that is known."""
    window = context.window or (context.model and update.prices.rates(context.model, "").window)
    if context.tokens is None or not window or (context.tokens > window and not context.window):
        return None
    return round(min(100 * context.tokens / window, 100), 1)


def _today(index: sqlite3.Connection, update: Update, before: Today) -> Today:
    now, day = time.time(), datetime.date.today()
    began, ends = (time.mktime((day + datetime.timedelta(n)).timetuple()) for n in (0, 1))
    read_at = before.read_at if before.is_recent(now) else now * update.everything()
    return Today(read_at, ends, totals.grouped(index, "agent", began)[1].cost_usd or 0)
