"""Gives each agent its worktree's `activity`, `ralph` and `overlaps`.

Every scan of the fleet comes here, so it starts no program, and imports the rest only at need.
"""

import os

from veery.agents import LOOP_FILES
from veery.model.agent import Fleet
from veery.model.checkout import Checkout
from veery.model.errors import Warn
from veery.model.events import Event, Kind
from veery.model.loose import Json
from veery.sharing import store
from veery.store import journal

_NOTHING: Json = {"activity": None, "loop": None, "overlaps": ()}
_SIGNS = (store.MIRROR, *LOOP_FILES)
_SIGN_FOLDERS = {os.path.dirname(sign) for sign in _SIGNS}


def catch_up(warn: Warn) -> None:
    """Take in the events that the journal has gained since the last time."""

    def take(events: list[Event]) -> None:
        if relevant := [event for event in events if _is_relevant(event)]:
            from veery.sharing.hook_events import apply_events

            apply_events(relevant, warn)

    journal.consume("activity", take, warn)


def _is_relevant(event: Event) -> bool:
    typed = event.kind is Kind.PROMPT and event.detail.startswith("/")
    return bool(event.cwd and (event.skill or event.files or typed))


def with_sharing(fleet: Fleet) -> Fleet:
    warnings: list[str] = []
    catch_up(warnings.append)
    stored = store.names()
    fields: dict[Checkout | None, Json] = {}
    for place in {agent.checkout for agent in fleet.agents}:
        if place and _has_something(place, stored):
            from veery.sharing.view import of_worktree

            fields[place] = of_worktree(place, fleet.now, warnings.append)
    agents = (
        agent._replace(**fields.get(agent.checkout, _NOTHING))
        if fields or agent.activity or agent.loop or agent.overlaps
        else agent
        for agent in fleet.agents
    )
    return fleet._replace(agents=tuple(agents)).with_warnings(*warnings)


def _has_something(place: Checkout, stored: set[str]) -> bool:
    if stored and (
        store.name(place.worktree, store.ACTIVITY) in stored
        or store.name(place.repository, store.OVERLAPS) in stored
    ):
        return True
    return _has_any(place.worktree, *_SIGN_FOLDERS) and _has_any(place.worktree, *_SIGNS)


def _has_any(worktree: str, *names: str) -> bool:
    return any(os.access(f"{worktree}/{name}", os.F_OK) for name in names)
