import json

import pytest

from tests.support.installed import stop_watcher


@pytest.fixture(autouse=True)
def shop(box):
    stop_watcher(box)
    return box.repository()


@pytest.fixture
def ask(call):
    return lambda *words, **how: json.loads(call(*words, "--json", **how).stdout)
