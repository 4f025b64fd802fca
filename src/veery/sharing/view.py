"""Worktrees and their activity, in the form that commands and tools report."""

import os
from collections.abc import Sequence

from veery.agents import LOOP_FILES, WITH_LOOPS, role
from veery.fleet.groups import state_of
from veery.model import loose
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.loose import Json
from veery.model.states import State
from veery.sharing import activity, store, worktrees
from veery.sharing.store import Warn


def loop(worktree: str, warn: Warn) -> Json | None:
    """The state of the Ralph loop there, if there is one."""
    if not any(os.access(f"{worktree}/{name}", os.F_OK) for name in LOOP_FILES):
        return None
    found: Json | None = role(WITH_LOOPS, "loops")(worktree, warn)
    return found


def stored_overlaps(place: Checkout, warn: Warn) -> list[Json]:
    """This worktree's, as last worked out: `path`, `with` and `conflict`."""
    stored = store.read(store.repository(place), store.OVERLAPS, warn)
    return loose.tables(loose.table(stored, "worktrees"), place.worktree)


def of_worktree(place: Checkout, now: float, warn: Warn) -> Json:
    """The fields that an agent has for its worktree."""
    found = activity.read(place, warn)
    return {
        "activity": found.shown(now) if found.updated_at else None,
        "ralph": loop(place.worktree, warn),
        "overlaps": stored_overlaps(place, warn),
    }


def agents_in(place: Checkout, agents: Sequence[Agent]) -> list[Agent]:
    """The live ones."""
    here = (a for a in agents if a.checkout and a.checkout.worktree == place.worktree)
    return [agent for agent in here if agent.state is not State.STOPPED]


def status_of(place: Checkout, agents: Sequence[Agent]) -> State:
    here = agents_in(place, agents)
    return state_of(here) if here else State.STOPPED


def entry(place: Checkout, own: Checkout, now: float, warn: Warn) -> Json:
    return {
        "id": worktrees.label(place),
        "path": place.worktree,
        "project": place.project,
        "branch": place.branch,
        "own": place.worktree == own.worktree,
        **activity.read(place, warn).shown(now),
        "ralph": loop(place.worktree, warn),
    }
