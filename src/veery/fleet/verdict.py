"""Turns the claims about one agent into its state. Pure, and the same for every program."""

from collections.abc import Sequence

from veery.model.evidence import Claim, Life, Source, Verdict
from veery.model.states import Reason, State
from veery.model.text import letters

SETTLE_S = 0.5  # how long a transcript may lag behind the presence file
_STUCK_AFTER_S = 3.0
_CURRENT_SOURCES = (Source.PRESENCE, Source.DISPLAY, Source.SCREEN)
_AT_REST = (State.IDLE, State.ERROR)


def judge(life: Life, claims: Sequence[Claim], now: float, stale_after_s: float) -> Verdict:
    last = min(max((claim.at for claim in claims), default=now), now)
    if life is Life.DEAD:
        return Verdict(State.STOPPED, None, "", True, last, "The process is gone.")
    if life is Life.SUSPENDED:
        rule = "The process is suspended, so nothing that it said before still holds."
        return Verdict(State.UNKNOWN, Reason.SUSPENDED, "", True, last, rule)
    verdict = _weigh([claim for claim in claims if claim.state is not State.UNKNOWN], now)
    if verdict is None:
        return Verdict(State.UNKNOWN, None, "", False, last, "No source says anything usable.")
    if life is Life.UNCHECKED and now - last > stale_after_s and verdict.state is not State.STOPPED:
        rule = "There is no process to check, and the last word is too old to trust."
        return Verdict(State.UNKNOWN, Reason.STALE, f"was {verdict.state}", False, last, rule)
    return verdict._replace(since=min(verdict.since, now))


def _weigh(claims: Sequence[Claim], now: float) -> Verdict | None:
    presence = next((claim for claim in claims if claim.source is Source.PRESENCE), None)
    others = [claim for claim in claims if claim.source not in _CURRENT_SOURCES]
    history = _best_history_claim(others, now)
    if display := next((claim for claim in claims if claim.source is Source.DISPLAY), None):
        return _displayed(display, history, others, now)
    screen = next((claim for claim in claims if claim.source is Source.SCREEN), None)
    asks = screen if screen and screen.state is State.WAITING else None
    if presence is None:
        if history and history.source is Source.TRANSCRIPT and asks:  # which shows no dialogs
            about = history if history.call else asks._replace(since=history.since)
            rule = f"The screen shows a dialog. What for is from the {about.source}."
            return _verdict(about._replace(state=State.WAITING, certain=history.certain), rule)
        if history:
            return _verdict(history, f"There is no presence file; {_history_rule(history, others)}")
        return screen and _verdict(screen, "Nothing but the screen says anything.")
    if history and _left_behind(presence, others, now):
        rule = "Every other source is newer than the presence file, and contradicts it."
        return _verdict(history, rule)._replace(certain=False)
    if presence.state is State.WAITING:
        return _dialog(presence, [*others, *filter(None, [asks])])
    if presence.state is State.IDLE:
        return _at_prompt(presence, history, now)
    verdict = _verdict(presence, f"The agent's own presence says {presence.state}.")
    if history and history.state is presence.state and not presence.detail:
        return verdict._replace(detail=history.detail)
    return verdict


def _verdict(claim: Claim, rule: str) -> Verdict:
    """A claim of work can say what a dialog would be about. That is no reason, as none is open."""
    reason = None if claim.state is State.RUNNING else claim.reason
    call = claim.call if claim.state is State.WAITING else ""
    since = claim.at if claim.since is None else claim.since
    return Verdict(claim.state, reason, claim.detail, claim.certain, since, rule, call)


def _best_history_claim(claims: Sequence[Claim], now: float) -> Claim | None:
    """The claim that best sums up the sources other than the presence file."""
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


def _history_rule(history: Claim, claims: Sequence[Claim]) -> str:
    if history.state is State.WAITING and any(claim.at > history.at for claim in claims):
        return "a dialog was announced, and nothing since has closed it."
    return f"the newest firm evidence is from the {history.source}."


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
    verdict = _verdict(presence, "The agent's own presence says that it waits.")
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


def _at_prompt(presence: Claim, history: Claim | None, now: float) -> Verdict:
    rule = "The agent's own presence says that it is at its prompt"
    verdict = _verdict(presence, f"{rule}, and no turn is known.")
    if history is None:
        return verdict._replace(reason=presence.reason or Reason.READY)
    if history.state in _AT_REST:
        verdict = _verdict(history, f"{rule}. How it got there is from the {history.source}.")
        return verdict._replace(certain=presence.certain)
    if 0 <= now - presence.at < SETTLE_S:
        rule = "The turn has just ended, and how it ended is not yet written down."
        return Verdict(State.RUNNING, None, "", True, history.since or history.at, rule)
    rule = f"{rule}, and the last turn has no end: it was cut off."
    return verdict._replace(reason=Reason.INTERRUPTED, rule=rule)


def _displayed(
    display: Claim, history: Claim | None, others: Sequence[Claim], now: float
) -> Verdict:
    """A title or screen says what holds now, but not since when or why, and is redrawn late."""
    if display.state is State.WAITING:
        return _displayed_dialog(display, others)
    if history is None:
        verdict = _verdict(display, "Nothing but its display says anything.")
        return verdict._replace(reason=Reason.READY) if display.state is State.IDLE else verdict
    fresh = now - history.at < _STUCK_AFTER_S
    if (
        display.state is State.ERROR
        and history.state not in _AT_REST
        and now - history.at > SETTLE_S
    ):
        return _verdict(display, "It shows that its turn has failed.")
    if history.state in _AT_REST and (display.state in _AT_REST or (history.final and fresh)):
        return _verdict(history, f"Its turn is over. How it ended is from the {history.source}.")
    if display.state is State.RUNNING or fresh:
        began = [c.since for c in others if c.state is State.RUNNING and c.since is not None]
        detail = "" if history.state in _AT_REST else history.detail
        since = min(began, default=history.at)
        rule, certain = "It works, and shows no dialog.", display.certain and history.certain
        return Verdict(State.RUNNING, None, detail, certain, since, rule)
    if not display.certain:  # an input box can stay open during a turn
        rule = f"The newest evidence is from the {history.source}."
        return _verdict(history, rule)._replace(certain=False)
    rule = "It shows its prompt, and the last turn has no end: it was cut off."
    return Verdict(State.IDLE, Reason.INTERRUPTED, "", False, history.at, rule)


def _displayed_dialog(display: Claim, others: Sequence[Claim]) -> Verdict:
    verdict = _verdict(display, "It shows a dialog.")
    shown = letters(display.detail)
    about = [
        claim
        for claim in others
        if claim.state is State.WAITING or claim.call
        if display.reason in (None, claim.reason) and shown[:40] in letters(claim.detail)
    ]
    best = max(about, key=lambda c: (bool(c.detail), c.source is Source.HOOKS), default=None)
    if best is None:
        reason = display.reason or Reason.DIALOG  # a menu has no evidence to be dated by
        at = "menu" if reason is Reason.DIALOG else display.at
        return verdict._replace(reason=reason, call=f"{at}{shown}")
    return verdict._replace(
        reason=best.reason,
        detail=best.detail or display.detail,
        since=best.at,
        call=f"{best.call or best.at}{shown[:40]}",
        rule=f"{verdict.rule} What for is from the {best.source}.",
    )
