import json
import os
from pathlib import Path

import pytest

from tests.support.installed import program
from tests.support.sandbox import until

EVERYTHING = "git status --porcelain; git diff HEAD; git for-each-ref; git symbolic-ref HEAD"

FIX_IN_A_MERGE = """save a 1; (cd ~/code/shop; save one 1)
git merge -q --no-commit main; save fix 1"""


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
        (
            "echo 2 >cart.py; echo >a; git add a",
            "echo mine >cart.py",
            ["--commit", "x"],
            "cannot be",
        ),
        (
            "echo >a; git add a; git init -q b; cd b; save c 1",
            ":",
            ["--commit", "x"],
            "untracked: b/",
        ),
        (FIX_IN_A_MERGE, "save two 1", ["--rebase"], "would not give the files"),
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


@pytest.mark.parametrize("mode", [[], ["--squash"], ["--rebase"]])
@pytest.mark.parametrize(
    "first",
    [
        "git mv cart.py basket.py; git commit -qm move; veery merge ../tax --squash",
        "git merge -q --squash tax; git commit -qm 'By hand'",
        "veery merge ../tax --squash; git commit -q --amend -m Reworded",
    ],
)
def test_what_is_deleted_after_a_squash_does_not_stay(call, shop, tree, sh, first, mode):
    sh("save cart.py 2; save debug 1", tree)
    sh(f"ln -s {tree} ../tax; save other 1; {first}")
    sh("rm debug; echo >test", tree)
    assert call("diff", tree, "--stat").stdout.split() == ["+0", "-1", "debug", "+1", "-0", "test"]
    call("merge", tree, "--commit", "Drop debug", "--clean", *mode)
    assert ((shop / "test").exists(), (shop / "debug").exists()) == (True, False)
    assert sh("git branch") == "* main"


def test_a_squash_by_hand_counts_after_its_last_commit_is_amended(call, shop, tree, sh):
    sh("save debug 1; save a 1", tree)
    sh("git merge -q --squash tax; git commit -qm 'By hand'")
    sh("git rm -q debug; git commit -q --amend --no-edit", tree)
    call("merge", tree)
    assert ((shop / "a").exists(), (shop / "debug").exists()) == (True, False)


def test_a_reverted_squash_comes_back_whole(call, shop, tree, sh):
    sh("save a 2; save a 1", tree)
    call("merge", tree, "--squash")
    sh("git revert --no-edit HEAD")
    sh("save b 1", tree)
    call("merge", tree, "--squash")
    assert sh("cat a b") == "1\n1"


def test_a_rebase_keeps_authors_and_takes_the_worktree_along(call, tree, sh):
    sh("echo >a; git add a; git commit -qm 'Ä\n\nWhy' --author 'Zoë <z@example.com>'", tree)
    shown = "git log -1 --format='%an %ae %ad %B'"
    before = sh(shown, tree)
    sh("save b 1")
    call("merge", tree, "--rebase")
    assert (sh(shown), sh("git rev-parse HEAD", tree)) == (before, sh("git rev-parse main"))


def test_a_hook_that_refuses_or_is_interrupted_leaves_all_as_it_was(box, call, shop, tree, sh):
    sh("echo >a; git add a; echo >b", tree)
    before, hook = sh(EVERYTHING, tree), shop / ".git/hooks/pre-commit"
    program(hook, "echo not so; exit 1")
    assert "not so" in call("merge", tree, "--commit", "x", code=1).stderr
    program(hook, f"touch {box.home}/began; sleep 600")
    merging = box.start("veery", "merge", tree, "--commit", "x")
    until((box.home / "began").exists, "the hook")
    merging.terminate()
    assert (merging.wait(30), sh(EVERYTHING, tree)) == (130, before)
    assert list((shop / ".git").rglob("*.lock")) == []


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
