"""Worktrees and their activity, in the form that commands and tools report."""

import os
from collections.abc import Sequence

from veery.agents import LOOP_FILES, WITH_LOOPS, role
from veery.fleet.groups import state_of
from veery.model import loose
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.codec import from_json
from veery.model.errors import Warn
from veery.model.loose import Json
from veery.model.sharing import FileOverlap, Loop
from veery.model.states import State
from veery.sharing import activity, store


def loop(worktree: str, warn: Warn) -> Loop | None:
    """The state of the Ralph loop there, if there is one."""
    if not any(os.access(f"{worktree}/{name}", os.F_OK) for name in LOOP_FILES):
        return None
    found = role(WITH_LOOPS, "loops")(worktree, warn)
    return from_json(Loop, found) if found else None


def stored_overlaps(place: Checkout, warn: Warn) -> tuple[FileOverlap, ...]:
    """This worktree's overlaps, as they were last worked out."""
    stored = store.read(place.repository, store.OVERLAPS, warn)
    rows = loose.tables(loose.table(stored, "worktrees"), place.worktree)
    return tuple(map(FileOverlap.parse, rows))


def of_worktree(place: Checkout, now: float, warn: Warn) -> Json:
    """The fields of `Agent` that are about its worktree."""
    found = activity.read(place, warn)
    return {
        "activity": found.aged(now) if found.updated_at else None,
        "loop": loop(place.worktree, warn),
        "overlaps": stored_overlaps(place, warn),
    }


def agents_in(place: Checkout, agents: Sequence[Agent]) -> list[Agent]:
    """The live agents in a worktree."""
    here = (agent for agent in agents if agent.worktree == place.worktree)
    return [agent for agent in here if agent.state is not State.STOPPED]


def status_of(place: Checkout, agents: Sequence[Agent]) -> State:
    here = agents_in(place, agents)
    return state_of(here) if here else State.STOPPED
