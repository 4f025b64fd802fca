"""The processes that cannot restart themselves go on when veery's files are replaced."""

import json
import subprocess

import pytest

from tests.release.installation import CHECKOUT, Installation
from tests.support.installed import stop_watcher
from tests.support.sharing import use_mcp
from tests.support.standin import StandIn


@pytest.fixture
def remove_modules(box):
    """Installs this checkout. The function that it gives leaves no module to be imported."""
    stop_watcher(box)
    box.repository()
    return Installation(box.root / "installed", CHECKOUT).become_the_veery_of(box).package.unlink


def use_a_skill(box):
    """Its event is taken in by modules that a scan imports only at need."""
    StandIn(box).working().hook("PreToolUse", tool_name="Skill", tool_input={"skill": "review"})


def test_the_mcp_server(box, remove_modules):
    async def visit(tools):
        remove_modules()
        use_a_skill(box)
        assert (await tools("get_activity"))["worktrees"][0]["skill"] == "review"
        assert (await tools("list_agents"))["agents"][0]["state"] == "running"

    use_mcp(box, visit)


def test_watch(box, remove_modules):
    watch = box.start(box.bin / "veery", "watch", "--json", stdout=subprocess.PIPE)
    assert json.loads(watch.stdout.readline())["agents"] == []
    remove_modules()
    use_a_skill(box)
    activities = (json.loads(line)["agent"]["activity"] for line in watch.stdout)
    assert next(filter(None, activities))["skill"] == "review"
