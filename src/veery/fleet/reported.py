"""Entries for the states that other programs report."""

from veery.model import loose
from veery.model.agent import Agent
from veery.model.evidence import Claim, Life, Observation, Source
from veery.model.process import short_id
from veery.model.states import Reason
from veery.model.text import one_line
from veery.model.times import parse_iso
from veery.store import reports
from veery.store.reports import Report
from veery.system import files

PROGRAM = "reported"


def observation(report: Report, now: float) -> Observation:
    word = loose.text(report.fields, "reason")
    claim = Claim(
        Source.REPORT,
        report.state,
        # A time in the future would never go stale.
        report.at if report.at <= now + 60 else _written_at(report, now),
        reason=Reason(word) if word in list(Reason) else None,
        detail=one_line(loose.text(report.fields, "detail")),
        note=reports.path(report.session),
        since=parse_iso(report.fields.get("since")),
    )
    return Observation(
        id=short_id(PROGRAM, report.session, report.id),
        process=None,
        life=Life.UNCHECKED,
        claims=(claim,),
        cwd=loose.text(report.fields, "cwd"),
        name=report.session if report.id == reports.DEFAULT_ID else report.id,
        session_id=report.id,
        tmux_session=report.session,
        tmux_pane=loose.text(report.fields, "pane"),
    )


def _written_at(report: Report, now: float) -> float:
    return min(files.modified_at(reports.path(report.session)) or now, now)


def end(agent: Agent) -> bool:
    """Remove the entry that `agent` stands for. False if it is no reported state."""
    if agent.program != PROGRAM or agent.tmux is None:
        return False
    return reports.end(agent.tmux.session, agent.session_id)
