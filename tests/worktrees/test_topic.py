import json
import os

import pytest


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ("git branch -m develop next; git branch -m next last", "last"),
        ("git worktree move {tree} ../moved", "develop"),
        ("git branch -D develop", "base_gone"),
        ("mv {tree} ../moved", "worktree_gone"),
        ("rm {tree}/.git", "worktree_gone"),
        ("git worktree remove --force {tree}; git worktree add -q {tree} -b mine", "worktree_gone"),
    ],
)
def test_a_worktree_or_base_is_followed_or_refused(crew, call, shop, sh, change, outcome):
    sh("git branch develop")
    tree = crew.finished("tax", "--worktree", "--base", "develop", script="echo 1 >a")["cwd"]
    sh(change.format(tree=tree))
    found = json.loads(call("merge", "tax", "--commit", "Add", "--json", code=None).stdout)
    assert (found.get("base") or found["error"]["code"]) == outcome
    assert not (shop / "a").exists()
    if "base" in found:
        assert (sh(f"git show {outcome}:a"), call("path", "tax").stdout) == (
            "1",
            found["worktree"] + "\n",
        )
        call("clean", "tax")
        assert (os.path.exists(found["worktree"]), sh("git branch --list tax")) == (False, "")
    elif "-b mine" in change:
        assert "not the worktree that veery made" in call("clean", "tax", "--force").stdout
        assert os.path.isdir(tree)
