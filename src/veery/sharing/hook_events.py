"""Keeps the activity from the hooks' events."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from veery.agents.protocols.extensions import extensions
from veery.config.settings import Settings
from veery.model.checkout import Checkout
from veery.model.errors import VeeryError, Warn
from veery.model.events import Event, Kind
from veery.sharing import activity, store
from veery.sharing.activity import Stored
from veery.system import checkout, paths

_TYPED_COMMAND = r"/([\w.:-]+)(?:\s+(.*))?$"
_FILES_KEPT_FOR_S = 86400  # after such a pause, the work is another


class _Change(NamedTuple):
    at: float
    skill: str = ""
    skill_args: str = ""
    file: str = ""


def apply_events(events: list[Event], warn: Warn) -> None:
    locate = cache(checkout.locate)
    by_worktree: dict[Checkout, list[_Change]] = {}
    for event in sorted(events, key=lambda event: event.at):
        for place, change in _changes(event, locate):
            by_worktree.setdefault(place, []).append(change)
    for place, changes in by_worktree.items():
        try:
            activity.change(place, partial(_apply, changes), warn)
        except VeeryError as error:
            warn(error.cause)


def _changes(event: Event, locate: Callable[[str], Checkout]) -> Iterator[tuple[Checkout, _Change]]:
    if not os.path.isdir(event.cwd):  # a worktree that is gone would pass for the one around it
        return
    own = locate(event.cwd)
    skill, arguments = _skill(event)
    if skill and not skill.startswith("veery:"):
        yield own, _Change(event.at, skill, arguments)
    for file in event.files:
        folder = paths.real(os.path.dirname(file))
        place = locate(folder)
        if not own.common_dir or place.common_dir != own.common_dir:
            place = own
        name = os.path.relpath(os.path.join(folder, os.path.basename(file)), place.worktree)
        if paths.is_within(folder, place.worktree) and name != store.MIRROR:
            yield place, _Change(event.at, file=name)


def _skill(event: Event) -> tuple[str, str]:
    if event.kind in (Kind.TOOL_START, Kind.COMMAND):
        return event.skill.removeprefix("/"), event.skill_args
    # Where the event for a command is not registered, its prompt is all that there is.
    typed = re.match(_TYPED_COMMAND, event.detail) if event.kind is Kind.PROMPT else None
    program = extensions().get(event.program)
    if typed and program and program.is_custom_command(typed[1], event, Settings.load()):
        return typed[1], typed[2] or ""
    return "", ""


def _apply(changes: list[_Change], kept: Stored) -> Stored:
    now, skill_at = kept.activity, kept.skill_at
    for change in changes:
        if change.at - (now.updated_at or change.at) > _FILES_KEPT_FOR_S:
            now = now._replace(modified_files=())
        if change.file:
            now = activity.with_files(now, [change.file])
        elif change.at >= skill_at:
            now = now._replace(skill=change.skill, skill_args=change.skill_args)
            skill_at = change.at
        now = now._replace(updated_at=max(change.at, now.updated_at or 0))
    return kept._replace(activity=now, skill_at=skill_at)
