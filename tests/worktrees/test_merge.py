import json
import os
from pathlib import Path

import pytest

EVERYTHING = "git status --porcelain; git diff HEAD; git for-each-ref; git symbolic-ref HEAD"


def test_diff_has_commits_edits_and_new_files_and_touches_nothing(box, call, shop, tree, sh):
    sh("save later.py 1")
    sh("save a.py 1; git mv cart.py basket.py; echo 2 >>a.py; printf '\\0' >'é b'", tree)
    index = Path(sh("git rev-parse --path-format=absolute --git-path index", tree))
    before = index.stat()
    index.with_suffix(".lock").touch()
    found = json.loads(call("diff", tree, "--json").stdout)
    counts = {file["path"]: file["added"] for file in found["files"]}
    assert (found["base"], counts) == ("main", {"a.py": 2, "basket.py": 0, "é b": None})
    assert "+1\n+2\n" in found["diff"]
    assert (index.stat().st_ino, index.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    ("flags", "history"),
    [
        ([], "Merge branch 'tax' into main|Write main.py"),
        (["--squash"], "Squash branch 'tax'|Write main.py"),
        (["--rebase"], "Write b|Write a"),
    ],
)
def test_ways_to_merge(call, shop, tree, sh, flags, history):
    sh("save a 1; save b 1", tree)
    sh("save main.py 1; echo unrelated >>cart.py")
    call("merge", tree, *flags)
    assert "|".join(sh("git log -2 --first-parent --format=%s").split("\n")) == history
    assert sh("cat a b; git status --porcelain -uno") == "1\n1\n M cart.py"
    assert "has all of tax" in call("merge", tree, *flags, "--clean").stdout
    assert (os.path.exists(tree), sh("git branch")) == (False, "* main")


@pytest.mark.parametrize(
    ("there", "here", "flags", "said"),
    [
        ("save cart.py 2", "save cart.py 3", [], "conflict with main"),
        ("echo 2 >cart.py", "save cart.py 3", ["--commit", "x", "--squash"], "  cart.py"),
        (
            "save cart.py 2; save cart.py 3",
            "echo 3 >cart.py; git add -u; save b 1",
            ["--rebase"],
            "  cart.py",
        ),
        ("save a 1; echo >b", ":", [], "untracked: b"),
        ("save cart.py 2", "git config merge.autoStash true; echo mine >cart.py", [], "cannot be"),
        ("echo 2 >.env; git add -f .env; git commit -qm env", ":", [], ".env"),
        ("save a 1", "save b 1; git merge -q --no-commit tax", [], "a merge is in progress"),
    ],
)
def test_a_refusal_changes_nothing(call, shop, tree, sh, there, here, flags, said):
    sh(there, tree)
    sh(here)
    before = sh(EVERYTHING), sh(EVERYTHING, tree)
    assert said in call("merge", tree, *flags, "--clean", code=4).stderr
    assert (sh(EVERYTHING), sh(EVERYTHING, tree)) == before
    assert (shop / ".env").read_text() == "copied\n"


def test_the_base_is_remembered_and_need_not_be_checked_out(call, shop, tree, sh):
    sh("save a 1", tree)
    sh("git checkout -qb elsewhere")
    call("merge", tree)
    assert (sh("git show main:a"), (shop / "a").exists()) == ("1", False)


def test_a_worktree_that_somebody_else_made(call, shop, sh):
    sh("git checkout -qb develop; git worktree add -q ../docs")
    sh("mkdir ../docs/sub; echo 1 >../docs/sub/a")
    assert call("diff", "../docs/sub", "--stat").stdout.split() == ["+1", "-0", "sub/a"]
    told = call("merge", "../docs", "--commit", "Add a", "--clean").stdout
    assert "into develop" in told
    assert "the branch docs stays" in told
    assert (shop / "sub/a").exists()
    assert "main worktree" in call("merge", ".", "--commit", "x", "--clean", code=4).stderr
    assert "nothing to merge" in call("merge", ".", "--base", "develop", code=1).stderr
    assert "no git worktree" in call("diff", "~", code=1).stderr
