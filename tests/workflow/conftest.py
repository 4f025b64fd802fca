import json

import pytest

from tests.support.installed import stop_watcher


@pytest.fixture(autouse=True)
def project(box):
    stop_watcher(box)
    box.cwd = box.home / "shop"
    box.cwd.mkdir()


@pytest.fixture
def show(call):
    def show(session=None, **options):
        env = {"CLAUDE_CODE_SESSION_ID": session} if session else {}
        return json.loads(call("workflow", "show", "--json", env=env, **options).stdout)

    return show
