"""Finds the conversation that a name or an id means, and how it was started."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from veery.agents import PROGRAMS
from veery.fleet.targets import Ambiguous, resolve
from veery.model.agent import Agent, Fleet
from veery.model.errors import NoSuchTarget, VeeryError, Warn, ignore
from veery.model.worker import Conversation
from veery.operations import names
from veery.operations.history import Found, history
from veery.store import past, roster, workers
from veery.system.checkout import current_project
from veery.system.processes import Processes

_SHORTEST_ID = 6
_UNSURE_S = 120.0  # by which the time of an agent's exit can be late


class Origin(NamedTuple):
    conversation: Conversation
    name: str
    cwd: str
    at: float  # a time at which its folder was still the one that it ran in
    id: str = ""  # that its worker takes over, and with it the turns, the queue and the timeline
    command: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # for the program's usual command, if it has none
    tags: tuple[str, ...] = ()
    socket: str = ""
    session: str = ""
    window: str = ""


def find(word: str, fleet: Fleet, report: Warn = ignore) -> Agent | Origin:
    """Names and veery's ids must be whole. A conversation's id may be cut short."""
    project = current_project()
    gone = past.named(word, project)
    try:
        agent = resolve(fleet, word, exact=True)
        if not gone or agent.project_path == project or word != agent.name:
            return _with_transcript(agent, report)
    except Ambiguous:
        raise
    except NoSuchTarget:
        gone = gone or next((each for each in past.load_all() if each.name == word), None)
    if gone:
        return _of_past(gone)
    found = history(id=word, limit=5, report=report)[0] if len(word) >= _SHORTEST_ID else []
    if found[1:]:
        ids = [each.session_id for each in found]
        raise Ambiguous(f"{word!r} could mean {', '.join(ids)}", "Use the whole id.", ids=ids)
    if not found:
        fix = "`veery history` lists the conversations with their ids."
        raise NoSuchTarget(f"there is no agent or conversation {word!r}", fix)
    return of_found(found[0], fleet)


def _with_transcript(agent: Agent, report: Warn) -> Agent:
    """Of one that no scan has seen alive, only the conversation's id may be known."""
    if agent.has_ended and agent.session_id and not agent.transcript:
        for found in history(id=agent.session_id, limit=1, report=report)[0]:
            return agent._replace(transcript=found.transcript, config_dir=found.config_dir)
    return agent


def of_found(found: Found, fleet: Fleet) -> Agent | Origin:
    if agent := next(holders(found.session_id, fleet), None):
        return agent._replace(transcript=found.transcript, config_dir=found.config_dir)
    for gone in past.load_all():
        if gone.conversations and gone.conversations[-1].session_id == found.session_id:
            return _of_past(gone)
    return Origin(found.conversation(), names.from_words(found.title), found.cwd, found.at)


def holders(session_id: str, fleet: Fleet) -> Iterator[Agent]:
    """The agents whose conversation this is, live ones first. One that is starting counts."""
    last = {w.id: w.conversations[-1].session_id for w in workers.read_all() if w.conversations}

    def holds(agent: Agent) -> bool:
        words = (
            Processes().argv(agent.pid)
            if agent.pid and not (agent.session_id or agent.worker)
            else []
        )
        return session_id in (agent.session_id or last.get(agent.id), *words)

    own = filter(holds, fleet.agents if session_id else ())
    return iter(sorted(own, key=lambda agent: (agent.has_ended, agent.worker is None)))


def _nothing(name: str) -> VeeryError:
    return VeeryError(f"{name} has no conversation to continue", code="no_conversation")


def _of_past(gone: past.Past) -> Origin:
    if not gone.conversations:
        raise _nothing(gone.name)
    command = gone.command if gone.program else ()
    return Origin(
        gone.conversations[-1], gone.name, gone.cwd, gone.at, gone.id, command, tags=gone.tags
    )


def of_agent(agent: Agent, now: float) -> Origin:
    worker = workers.find(agent.id) if agent.worker else None
    if agent.program not in PROGRAMS or not (agent.session_id and agent.transcript):
        raise _nothing(agent.name)
    held = Conversation(
        agent.program, agent.session_id, agent.transcript, agent.config_dir, agent.id
    )
    at = min(agent.since - _UNSURE_S, now) if not os.path.isdir(agent.cwd) else now
    if worker:
        return Origin(
            held,
            agent.name,
            agent.cwd,
            at,
            agent.id,
            worker.command * bool(worker.program),
            tags=worker.tags,
        )
    known = roster.load(ignore).get(agent.id)
    origin = Origin(held, agent.name, agent.cwd, at, agent.id)
    if known and known.place:
        origin = origin._replace(
            socket=known.place.socket, session=known.place.session, window=known.window
        )
    return origin._replace(options=(known and known.options) or ())
