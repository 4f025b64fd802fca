import subprocess
from unittest import mock

import pytest

from tests.support.standin import StandIn
from veery.model.git_state import GitState
from veery.worktrees import state, topic

SQUASH = "git merge -q --squash tax; git commit -qm both"
STATES = {
    "fresh": (":", ":", {}),
    "only behind": (":", "save b 1", {"behind": 1}),
    "at work": (
        "save a 1; echo 2 >cart.py",
        ":",
        {"ahead": 1, "files": 2, "added": 2, "removed": 1, "uncommitted": 1},
    ),
    "in conflict": (
        "echo 2 >cart.py",
        "save cart.py 3",
        {
            "behind": 1,
            "files": 1,
            "added": 1,
            "removed": 1,
            "uncommitted": 1,
            "conflicts": ("cart.py",),
        },
    ),
    "merged": ("save a 1", "git merge -q tax", {"merged": True}),
    "squashed": ("save a 1; save b 1", f"{SQUASH}; save a 2", {"behind": 2, "merged": True}),
    "merged, with more": (
        "save a 1; echo >b",
        "git merge -q tax",
        {"files": 1, "added": 1, "uncommitted": 1},
    ),
}


@pytest.mark.parametrize(("there", "here", "expected"), STATES.values(), ids=STATES)
def test_states(tree, sh, there, here, expected):
    sh(there, tree)
    sh(here)
    objects = sh("git count-objects")
    assert state.refresh(topic.at(tree)).state.timeless() == GitState("main", **expected)
    assert sh("git count-objects") == objects


def test_the_list_starts_no_git_and_shows_an_old_states_age(box, call, tree, sh):
    StandIn(box, "tax", cwd=tree).working()
    sh("save a 1", tree)
    with mock.patch("time.time", return_value=state.time.time() - 7300):
        state.refresh(topic.at(tree))
    with mock.patch.object(subprocess, "Popen", wraps=subprocess.Popen) as started:
        assert "+1 \N{MINUS SIGN}0 (2h old)" in call("ls").stdout
    assert [each.args[0] for each in started.call_args_list if each.args[0][0] == "git"] == []
