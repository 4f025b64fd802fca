"""The evidence behind a verdict."""

from veery.model.agent import Agent
from veery.model.evidence import Life, Source
from veery.model.loose import Json
from veery.model.states import State
from veery.model.text import one_line
from veery.model.times import iso

_LIVES = {
    Life.ALIVE: "alive, with the same start time",
    Life.SUSPENDED: "suspended",
    Life.DEAD: "gone",
    Life.UNCHECKED: "there is none to check",
}
_EXPECTED = {
    Source.PRESENCE: "none",
    Source.HOOKS: "no events; `veery setup` installs the hooks",
    Source.TRANSCRIPT: "none",
}


def evidence(agent: Agent, now: float) -> list[Json]:
    """A row for each source, the silent ones too."""
    note = f"pid {agent.pid}: {_LIVES[agent.life]}" if agent.pid else _LIVES[agent.life]
    rows = [_row(Source.PROCESS, note, now, now)]
    for claim in agent.claims:
        reason = None if claim.state is State.RUNNING else claim.reason
        detail = "" if claim.detail in claim.note else one_line(claim.detail)
        rows.append(
            _row(claim.source, claim.note, claim.at, now)
            | {"state": claim.state, "reason": reason, "detail": detail or None}
        )
    if agent.life is Life.ALIVE and agent.program:
        silent = _EXPECTED.keys() - {claim.source for claim in agent.claims}
        if any(claim.source is Source.DISPLAY for claim in agent.claims):
            silent -= {Source.PRESENCE}
        rows += [_row(source, _EXPECTED[source], None, now) for source in sorted(silent)]
    return rows


def _row(source: Source, note: str, at: float | None, now: float) -> Json:
    return {
        "source": source,
        "state": None,
        "reason": None,
        "detail": None,
        "note": one_line(note),
        "at": iso(at),
        "age_seconds": None if at is None else round(max(now - at, 0), 1),
    }
