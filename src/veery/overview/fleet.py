"""The fleet of this machine, with the fields that the features add to each agent."""

from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.fleet.scan import scan_with_context
from veery.model.agent import Fleet
from veery.model.errors import Warn, ignore
from veery.overview.queue import with_queues
from veery.sharing.fleet import with_sharing
from veery.workflow.fleet import with_workflows
from veery.worktrees.fleet import with_git


def scan_overview(settings: Settings | None = None) -> tuple[Fleet, ScanContext]:
    fleet, context = scan_with_context(settings)
    return with_queues(with_features(fleet)), context


def with_features(fleet: Fleet, warn: Warn = ignore) -> Fleet:
    """New warnings are added to the fleet's, and also go to `warn`."""
    whole = with_git(with_sharing(with_workflows(fleet)))
    for warning in whole.warnings[len(fleet.warnings) :]:
        warn(warning)
    return whole


def current_fleet(settings: Settings | None = None) -> Fleet:
    return scan_overview(settings)[0]
