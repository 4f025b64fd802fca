import pytest

from veery.overview.fleet import scan_overview
from veery.watcher.task import Update


@pytest.fixture
def run_task():
    """Take one look at the fleet and hand it to these duties, as the watcher does."""

    def run_task(*tasks):
        update = Update(*scan_overview())
        for task in tasks:
            task.run(update)
        return update.fleet

    return run_task
