import pytest

from veery.overview.current import look
from veery.watcher.duty import Moment


@pytest.fixture
def attend():
    """Take one look at the fleet and hand it to these duties, as the watcher does."""

    def attend(*duties):
        moment = Moment(*look(), wake=lambda: None)
        for duty in duties:
            duty.attend(moment)
        return moment.fleet

    return attend
