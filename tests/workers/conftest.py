import signal

import pytest

from tests.support.workers import Crew


@pytest.fixture
def crew(box, call):
    yield Crew(box, call)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # `kill` ignores it, and children would too


@pytest.fixture(params=["background", "tmux"])
def mode(request):
    """The options of `spawn` for each kind of worker."""
    return ["--tmux"] if request.param == "tmux" else []
