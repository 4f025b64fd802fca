"""Moves workflows on by what the hooks tell, so that they need no script."""

import re
from functools import cache

from veery.agents.protocols.extensions import extensions
from veery.config.keys.workflow import CHAIN, TDD_COMMANDS
from veery.config.settings import Settings
from veery.model import loose
from veery.model.errors import TooNew, Warn
from veery.model.events import ALL_TODOS, TODOS, Event, Kind
from veery.model.loose import Json
from veery.model.text import TASK_LENGTH, one_line
from veery.model.workflow import PHASE_ICONS
from veery.store import journal
from veery.system import checkout
from veery.workflow import agent_types, history, store
from veery.workflow.state import plain_name

_TYPED_COMMAND = r"/([\w.:-]+)(?:\s|$)"
_OWN_COMMAND = r"(?:mcp__|plugin:)?veery(?:$|[:_-])"
_RELEVANT = (Kind.PROMPT, Kind.COMMAND, Kind.SESSION_END, Kind.SUBAGENT_STOP)


def step_name(word: str) -> str:
    name = one_line(word, TASK_LENGTH)
    return plain_name(name) if re.fullmatch(r"/?[\w.:-]+", name) else name


def tdd_commands(settings: Settings) -> list[str]:
    return [step_name(command).lower() for command in settings.get(TDD_COMMANDS)]


def chain(settings: Settings) -> list[str]:
    return [step_name(step) for step in settings.get(CHAIN)]


def catch_up(warn: Warn) -> None:
    """Take in the events that the journal has gained since the last time."""
    journal.consume(agent_types.CURSOR, lambda events: _follow(events, warn), warn)


def _follow(events: list[Event], warn: Warn) -> None:
    agent_types.remember(events)
    locate, settings = cache(checkout.locate), cache(Settings.load)
    by_worktree: dict[str, list[Json]] = {}
    for event in sorted(filter(_may_matter, events), key=lambda event: event.at):
        worktree = locate(event.cwd).worktree
        if update := _update(event, settings(worktree)):
            about = {"id": event.id, "at": event.at, "owner": event.session_id or event.agent_id}
            by_worktree.setdefault(worktree, []).append(update | about)
    for worktree, updates in by_worktree.items():
        try:
            store.change(worktree, updates)
        except TooNew as error:
            warn(error.cause)
        for update in updates:
            if "typed" not in update and (name := update.get("step") or update.get("phase")):
                history.write(worktree, update["at"], update["owner"], "command", name)


def _may_matter(event: Event) -> bool:
    skill = event.kind is Kind.TOOL_START and event.skill
    tasks = TODOS in event.extra or ALL_TODOS in event.extra
    return bool(event.cwd and (event.kind in _RELEVANT or skill or tasks))


def _update(event: Event, settings: Settings) -> Json | None:
    if event.kind is Kind.SESSION_END:
        return {"kind": "departure"}
    if event.kind is Kind.SUBAGENT_STOP:
        return {"kind": "subagent_stop", "named": plain_name(event.subagent_type).lower()}
    if event.kind is Kind.PROMPT:
        if not (typed := re.match(_TYPED_COMMAND, event.detail)):
            return None if event.subagent else {"kind": "prompt"}
        # Where the event for a command is not registered, its prompt is all that there is.
        update = _command(typed[1], event, settings)
        return update and update | {"typed": True}
    if event.skill:
        return _command(event.skill.removeprefix("/"), event, settings)
    whole = ALL_TODOS in event.extra
    if event.kind is Kind.COMMAND or (whole and event.subagent):  # that list is its own
        return None
    items = loose.tables(dict(event.extra), ALL_TODOS if whole else TODOS)
    return {"kind": "tasks", "whole": whole, "items": items}


def _command(name: str, event: Event, settings: Settings) -> Json | None:
    program, step = extensions().get(event.program), step_name(name)
    if not (program and step) or re.match(_OWN_COMMAND, name):
        return None
    if not program.is_custom_command(name, event, settings):
        return None
    if (phase := step.lower()) in PHASE_ICONS:
        return {"kind": "phase_command", "phase": phase, "tdd_commands": tdd_commands(settings)}
    return {"kind": "command", "step": step, "chain": chain(settings)}
