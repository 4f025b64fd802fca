"""Turns the claims about one agent into its state. Pure, and the same for every program."""

from collections.abc import Sequence

from veery.model.evidence import Claim, Life, Source, Verdict
from veery.model.states import Reason, State
from veery.model.text import letters

SETTLE_S = 0.5  # how long a transcript may lag behind the presence file
_STUCK_AFTER_S = 3.0
_CURRENT_SOURCES = (Source.PRESENCE, Source.DISPLAY, Source.SCREEN)
_AT_REST = (State.IDLE, State.ERROR)


def judge(life: Life, claims: Sequence[Claim], now: float, stale_after: float) -> Verdict:
    last = min(max((claim.at for claim in claims), default=now), now)
    if life is Life.DEAD:
        return Verdict(State.STOPPED, None, "", True, last, "The process is gone.")
    if life is Life.SUSPENDED:
        rule = "The process is suspended, so nothing that it said before still holds."
        return Verdict(State.UNKNOWN, Reason.SUSPENDED, "", True, last, rule)
    verdict = _weigh([claim for claim in claims if claim.state is not State.UNKNOWN], now)
    if verdict is None:
        return Verdict(State.UNKNOWN, None, "", False, last, "No source says anything usable.")
    if life is Life.UNCHECKED and now - last > stale_after and verdict.state is not State.STOPPED:
        rule = "There is no process to check, and the last word is too old to trust."
        return Verdict(State.UNKNOWN, Reason.STALE, f"was {verdict.state}", False, last, rule)
    return verdict._replace(since=min(verdict.since, now))


def _weigh(claims: Sequence[Claim], now: float) -> Verdict | None:
    presence = next((claim for claim in claims if claim.source is Source.PRESENCE), None)
    others = [claim for claim in claims if claim.source not in _CURRENT_SOURCES]
    story = _best_history_claim(others, now)
    if display := next((claim for claim in claims if claim.source is Source.DISPLAY), None):
        return _displayed(display, story, others, now)
    if presence is None:
        screen = next((claim for claim in claims if claim.source is Source.SCREEN), None)
        if story:
            return _from(story, f"There is no presence file; {_history_rule(story, others)}")
        return screen and _from(screen, "Nothing but the screen says anything.")
    if story and _left_behind(presence, others, now):
        rule = "Every other source is newer than the presence file, and contradicts it."
        return _from(story, rule)._replace(certain=False)
    if presence.state is State.WAITING:
        return _dialog(presence, others)
    if presence.state is State.IDLE:
        return _rest(presence, story, now)
    verdict = _from(presence, f"The agent's own presence says {presence.state}.")
    if story and story.state is presence.state and not presence.detail:
        return verdict._replace(detail=story.detail)
    return verdict


def _from(claim: Claim, rule: str) -> Verdict:
    """A claim of work can say what a dialog would be about. That is no reason, as none is open."""
    reason = None if claim.state is State.RUNNING else claim.reason
    call = claim.call if claim.state is State.WAITING else ""
    since = claim.at if claim.since is None else claim.since
    return Verdict(claim.state, reason, claim.detail, claim.certain, since, rule, call)


def _best_history_claim(claims: Sequence[Claim], now: float) -> Claim | None:
    """What the sources other than the presence file come to."""
    if not claims:
        return None
    # A time in the future is from before the clock was set back.
    newest = max(claims, key=lambda c: (c.at <= now + _STUCK_AFTER_S, c.certain, c.at))
    if newest.state is State.RUNNING:
        asking = (c for c in claims if c.state is State.WAITING and c.source is Source.HOOKS)
        newest = next(asking, newest)
    alike = [c for c in claims if (c.state, c.reason) == (newest.state, newest.reason)]
    if newest.state is State.RUNNING:
        began = [c.since for c in claims if c.state is State.RUNNING and c.since is not None]
        return newest._replace(since=min(began, default=newest.since))
    return newest._replace(detail=newest.detail or next((c.detail for c in alike if c.detail), ""))


def _history_rule(story: Claim, claims: Sequence[Claim]) -> str:
    if story.state is State.WAITING and any(claim.at > story.at for claim in claims):
        return "a dialog was announced, and nothing since has closed it."
    return f"the newest firm evidence is from the {story.source}."


def _left_behind(presence: Claim, others: Sequence[Claim], now: float) -> bool:
    """Whether the presence file has stopped being kept up."""
    if not all(presence.at < claim.at <= now and claim.certain for claim in others):
        return False
    if presence.state is State.IDLE:
        return all(claim.state in (State.RUNNING, State.WAITING) for claim in others) and (
            max(claim.at for claim in others) > presence.at + SETTLE_S
        )
    return (
        presence.state is State.RUNNING
        and any(claim.source is Source.HOOKS for claim in others)
        and all(claim.final and now - claim.at > _STUCK_AFTER_S for claim in others)
    )


def _dialog(presence: Claim, others: Sequence[Claim]) -> Verdict:
    verdict = _from(presence, "The agent's own presence says that it waits.")
    about = [claim for claim in others if claim.state is State.WAITING or claim.call]
    if presence.reason is Reason.DIALOG:  # a menu that the user opened is about no tool call
        about = [c for c in about if c.state is State.WAITING and c.reason is Reason.DIALOG]
    if not about:
        return verdict
    best = max(
        about, key=lambda c: (c.reason is presence.reason, bool(c.call), c.state is State.WAITING)
    )
    special = best.reason is Reason.PLAN or presence.reason is None
    return verdict._replace(
        reason=best.reason if special else presence.reason,
        detail=best.detail or presence.detail,
        call=best.call,
        rule=f"{verdict.rule} What for is from the {best.source}.",
    )


def _rest(presence: Claim, story: Claim | None, now: float) -> Verdict:
    rule = "The agent's own presence says that it is at its prompt"
    verdict = _from(presence, f"{rule}, and no turn is known.")
    if story is None:
        return verdict._replace(reason=presence.reason or Reason.READY)
    if story.state in _AT_REST:
        told = _from(story, f"{rule}. How it got there is from the {story.source}.")
        return told._replace(certain=presence.certain)
    if 0 <= now - presence.at < SETTLE_S:
        rule = "The turn has just ended, and how it ended is not yet written down."
        return Verdict(State.RUNNING, None, "", True, story.since or story.at, rule)
    rule = f"{rule}, and the last turn has no end: it was cut off."
    return verdict._replace(reason=Reason.INTERRUPTED, rule=rule)


def _displayed(display: Claim, story: Claim | None, others: Sequence[Claim], now: float) -> Verdict:
    """A title or screen says what holds now, but not since when or why, and is redrawn late."""
    if display.state is State.WAITING:
        return _displayed_dialog(display, others)
    if story is None:
        verdict = _from(display, "Nothing but its display says anything.")
        return verdict._replace(reason=Reason.READY) if display.state is State.IDLE else verdict
    fresh = now - story.at < _STUCK_AFTER_S
    if display.state is State.ERROR and story.state not in _AT_REST and now - story.at > SETTLE_S:
        return _from(display, "It shows that its turn has failed.")
    if story.state in _AT_REST and (display.state in _AT_REST or (story.final and fresh)):
        return _from(story, f"Its turn is over. How it ended is from the {story.source}.")
    if display.state is State.RUNNING or fresh:
        began = [c.since for c in others if c.state is State.RUNNING and c.since is not None]
        detail = "" if story.state in _AT_REST else story.detail
        since = min(began, default=story.at)
        rule = "It works, and shows no dialog."
        return Verdict(State.RUNNING, None, detail, display.certain and story.certain, since, rule)
    if not display.certain:  # an input box can stay open during a turn
        rule = f"The newest evidence is from the {story.source}."
        return _from(story, rule)._replace(certain=False)
    rule = "It shows its prompt, and the last turn has no end: it was cut off."
    return Verdict(State.IDLE, Reason.INTERRUPTED, "", False, story.at, rule)


def _displayed_dialog(display: Claim, others: Sequence[Claim]) -> Verdict:
    verdict = _from(display, "It shows a dialog.")
    shown = letters(display.detail)
    about = [
        claim
        for claim in others
        if claim.state is State.WAITING or claim.call
        if display.reason in (None, claim.reason) and shown[:40] in letters(claim.detail)
    ]
    best = max(about, key=lambda c: (bool(c.detail), c.source is Source.HOOKS), default=None)
    if best is None:
        return verdict._replace(reason=display.reason or Reason.DIALOG, call=f"{display.at}{shown}")
    return verdict._replace(
        reason=best.reason,
        detail=best.detail or display.detail,
        since=best.at,
        call=f"{best.call or best.at}{shown[:40]}",
        rule=f"{verdict.rule} What for is from the {best.source}.",
    )
