"""The fleet of this machine, with the fields that the features add to each agent."""

from veery.agents.scene import Scene
from veery.config.settings import Settings
from veery.fleet.gather import survey
from veery.model.agent import Agent, Fleet
from veery.model.states import State
from veery.sharing.fleet import with_sharing
from veery.workflow.fleet import with_workflows


def look(settings: Settings | None = None) -> tuple[Fleet, Scene]:
    fleet, scene = survey(settings)
    return with_features(fleet), scene


def with_features(fleet: Fleet) -> Fleet:
    return with_sharing(with_workflows(fleet))


def current(settings: Settings | None = None) -> Fleet:
    return look(settings)[0]


def is_listed(agent: Agent) -> bool:
    """Whether it shows without `--all`. A worker does until it is cleaned."""
    return agent.state is not State.STOPPED or agent.worker is not None
