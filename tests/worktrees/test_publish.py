import json
import os

import pytest

from tests.support.forge import URL, Forge
from tests.support.sandbox import until
from veery.overview.fleet import scan_overview
from veery.watcher.git_states import GitStates
from veery.watcher.task import Update
from veery.worktrees.publish import overall


def test_a_pull_request_with_the_real_gh(box, crew, call, check, task, sh):
    check("! test -e bad")
    tree = task("tax", "echo >bad")
    with Forge(box) as forge:
        os.environ.update(box.env)
        call("land", "tax", "--pr", "--yes", "-m", "Try", code=4)
        assert (forge.pulls, sh(f"git -C {forge.remote} branch --list tax")) == ([], "")
        before, title = sh("git rev-parse main"), "-Add `tax` $(touch ran)"
        sh("mv bad good", tree)
        for more in ("one", "two"):
            sh(f"echo >{more}", tree)
            assert f"{URL}/pull/1" in call("land", "tax", "--pr", f"--message={title}").stdout
        (pull,) = forge.pulls
        assert (pull["title"], pull["baseRefName"], pull["headRefName"]) == (title, "main", "tax")
        assert sh(f"git -C {forge.remote} rev-parse tax") == sh("git rev-parse tax")
        assert sh("git rev-parse main") == before

        forge.checks = [{"__typename": "CheckRun", "status": "COMPLETED", "conclusion": "FAILURE"}]
        GitStates().run(Update(*scan_overview()))
        until(lambda: crew.entry("tax")["git"]["pr"]["checks"] == "failed", "its checks")
        assert "#1 ✗" in call("ls").stdout
    assert (
        json.loads(call("land", "tax", "--pr", "--json", code=1).stdout)["error"]["code"]
        == "gh_failed"
    )


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([], None),
        ([{"conclusion": "SUCCESS"}, {"conclusion": "SKIPPED"}, {"state": "SUCCESS"}], "passed"),
        ([{"conclusion": "SUCCESS"}, {"conclusion": "", "status": "QUEUED"}], "running"),
        ([{"state": "PENDING"}], "running"),
        ([{"state": "PENDING"}, {"conclusion": "TIMED_OUT"}], "failed"),
        ([{"state": "ERROR"}], "failed"),
    ],
)
def test_the_checks_of_a_pull_request(results, expected):
    assert overall(results) == expected
