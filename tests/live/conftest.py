import os
from pathlib import Path

import pytest

from tests.support.api import ScriptedApi
from tests.support.claude import Claude


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.live)


@pytest.fixture
def api():
    with ScriptedApi() as server:
        yield server


@pytest.fixture
def claude(box, api):
    """Claude Code, ready to start in a trusted repository, which is `box.cwd`."""
    box.repository()
    program = Claude(box, api)
    os.environ.update(box.env)  # `box` puts the environment back
    return program
