"""Tells of agents that would not get veery's keys, or that take other keys than the usual."""

from collections.abc import Iterator

from veery.agents.protocols.driver import driver_for
from veery.diagnose.finding import Finding, Status, Subject
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.workers.keyboard import Keyboard, no_key


def keys(subject: Subject) -> Iterator[Finding]:
    for agent in subject.fleet.agents:
        if agent.tmux and driver_for(agent.program) and not (agent.has_ended or agent.headless):
            try:
                yield from _findings(agent)
            except VeeryError as error:
                yield Finding(Status.NOTE, error.cause, error.fix)


def _findings(agent: Agent) -> Iterator[Finding]:
    keyboard = Keyboard(agent)
    if cover := keyboard.view().covered_by:
        yield Finding(Status.NOTE, f"the pane of {agent.name} shows {cover}, so it gets no keys")
    for action, binding in keyboard.bindings.items():
        if binding.keys:
            message = f"{agent.name} takes another key to {action.value}, by {binding.setting}"
            yield Finding(Status.OK, message)
        else:
            message = f"{agent.name} {no_key(action, binding)}"
            yield Finding(Status.BROKEN, message, "Bind a key to it there.")
