"""The fleet of this machine, with the fields that the features add to each agent."""

from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.fleet.scan import scan_with_context
from veery.model.agent import Agent, Fleet
from veery.model.states import State
from veery.sharing.fleet import with_sharing
from veery.workflow.fleet import with_workflows


def scan_overview(settings: Settings | None = None) -> tuple[Fleet, ScanContext]:
    fleet, context = scan_with_context(settings)
    return with_features(fleet), context


def with_features(fleet: Fleet) -> Fleet:
    return with_sharing(with_workflows(fleet))


def current_fleet(settings: Settings | None = None) -> Fleet:
    return scan_overview(settings)[0]


def is_listed(agent: Agent) -> bool:
    """Whether it shows without `--all`. A worker does until it is cleaned."""
    return agent.state is not State.STOPPED or agent.worker is not None
