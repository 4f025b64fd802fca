import pytest

from tests.support.faults import busy_agent, user_settings
from tests.support.workers import Crew


@pytest.fixture
def crew(box, call):
    return Crew(box, call)


@pytest.fixture
def busy(box, crew):
    """A working agent in a repository, beside a finished worker and the user's own settings."""
    box.repository()
    user_settings(box)
    crew.finished("job")
    return busy_agent(box)
