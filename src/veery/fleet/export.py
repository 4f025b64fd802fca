"""An agent's evidence as a file for a bug report, and the verdict that such a file comes to.

It holds states, times and event names. Every text of the user's, and every id, is left out or
replaced, and times count from the moment of the export.
"""

import re
from collections.abc import Sequence

from veery import __version__
from veery.agents.hooks import summary
from veery.fleet.verdict import judge
from veery.model import loose
from veery.model.agent import Agent
from veery.model.codec import from_json, to_json
from veery.model.errors import MALFORMED, VeeryError
from veery.model.events import DESCRIPTION, LAUNCHED, TASKS, Event
from veery.model.evidence import Claim, Life, Source, Verdict
from veery.model.loose import Json
from veery.model.process import short_id
from veery.store.format import Format
from veery.system import paths

_FORMAT = Format("{key}", Json)
_QUOTED = r"""/|(?<!\w)['"]"""  # where a note goes on with a path, or with a title


def _alias(text: str) -> str:
    """A stand-in for a text. Equal texts stay equal, which is all that pairing needs."""
    return text and short_id("export", text)[:5]


def _claim(claim: Claim, now: float) -> Json:
    return claim._replace(
        at=round(claim.at - now, 3),
        since=None if claim.since is None else round(claim.since - now, 3),
        detail="",
        note="" if claim.source is Source.REPORT else re.split(_QUOTED, claim.note)[0].strip(),
        call=_alias(claim.call),
    )._asdict()


def _event(event: Event, now: float) -> Json:
    extra: Json = {k: _alias(event.extra[k]) for k in (LAUNCHED, DESCRIPTION) if k in event.extra}
    if TASKS in event.extra:
        extra[TASKS] = [{"id": _alias(t["id"]), "kind": t["kind"]} for t in event.extra[TASKS]]
    aliased = ("session_id", "subagent", "subagent_type", "call", "detail")
    kept = Event(event.kind, event.name, tool=event.tool, reason=event.reason, extra=extra)
    names: Json = {key: _alias(getattr(event, key)) for key in aliased}
    return dict(to_json(kept._replace(at=round(event.at - now, 3), **names), stored=True))


def export(agent: Agent, events: Sequence[Event], now: float, stale_after_s: float) -> Json:
    return {
        "version": _FORMAT.version,
        "veery": __version__,
        "agent": f"{agent.program} {agent.version}".strip(),
        "verdict": {"state": agent.state, "reason": agent.reason, "certain": agent.certain},
        "rule": agent.rule,
        "life": agent.life,
        "stale_after": stale_after_s,
        "claims": [_claim(claim, now) for claim in agent.claims],
        "events": [_event(event, now) for event in events],
    }


def replay(path: str) -> tuple[Verdict, Claim | None]:
    """The verdict on the file's claims, and what its hook events alone come to."""
    stored = _FORMAT.read(paths.absolute(path))
    if stored is None:
        raise VeeryError(f"there is no file {path}")
    try:
        claims = [from_json(Claim, row) for row in stored["claims"]]
        events = [from_json(Event, row) for row in loose.tables(stored, "events")]
        verdict = judge(Life(stored["life"]), claims, 0, stored["stale_after"])
        return verdict, summary.summarize(summary.current_session(events)).claim if events else None
    except MALFORMED:
        raise VeeryError(f"{path} is not what `veery why --export` writes") from None
