import pytest

from veery.overview.fleet import scan_overview
from veery.watcher.task import Update


@pytest.fixture
def attend():
    """Take one look at the fleet and hand it to these duties, as the watcher does."""

    def attend(*duties):
        moment = Update(*scan_overview())
        for duty in duties:
            duty.attend(moment)
        return moment.fleet

    return attend
