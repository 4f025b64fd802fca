"""The fleet of this machine, with the fields that the features add to each agent."""

from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.fleet.scan import scan_with_context
from veery.model.agent import Fleet
from veery.model.errors import Warn, ignore
from veery.overview.queue import with_queues
from veery.overview.usage import stored, with_counted, with_usage
from veery.sharing.fleet import with_sharing
from veery.workflow.fleet import with_workflows
from veery.worktrees.fleet import with_git


def scan_overview(
    settings: Settings | None = None, *, only_news: bool = False
) -> tuple[Fleet, ScanContext]:
    fleet, context = scan_with_context(settings, only_news=only_news)
    return with_queues(with_usage(with_worktrees(fleet), context.settings)), context


def scan_without_counting(*, only_news: bool = False) -> tuple[Fleet, ScanContext]:
    fleet, context = scan_with_context(only_news=only_news)
    return with_last_usage(with_worktrees(fleet), context.settings), context


def with_worktrees(fleet: Fleet) -> Fleet:
    """Adds the fields that are about an agent's worktree."""
    return with_git(with_sharing(with_workflows(fleet)))


def with_features(fleet: Fleet, warn: Warn = ignore) -> Fleet:
    """All fields but `queue`. New warnings are added to the fleet's, and also go to `warn`."""
    whole = with_usage(with_worktrees(fleet), Settings.load())
    for warning in whole.warnings[len(fleet.warnings) :]:
        warn(warning)
    return whole


def with_last_usage(fleet: Fleet, settings: Settings) -> Fleet:
    """Adds `usage` and `queue` without counting tokens, for what scans again and again."""
    return with_queues(with_counted(fleet, stored(settings), settings))


def current_fleet(settings: Settings | None = None) -> Fleet:
    return scan_overview(settings, only_news=True)[0]
