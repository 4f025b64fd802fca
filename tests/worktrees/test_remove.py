import os
import re
import shutil
import time

import pytest

from veery.model.errors import Refused
from veery.worktrees.losses import Consent, WouldLose
from veery.worktrees.remove import remove

SUBMODULE = """
git init -q "$HOME/lib"; (cd "$HOME/lib"; save lib.py 1)
git -c protocol.file.allow=always submodule -q add "$HOME/lib" lib; git commit -qm lib
"""
WORK = {
    "an edit": ("echo 2 >cart.py", "edited: cart.py"),
    "a hidden new file": ("git config status.showUntrackedFiles no; echo >n", "untracked: n"),
    "an ignored file": ("echo >run.log", "ignored: run.log"),
    "a changed copy": ("echo more >>.env", "ignored: .env"),
    "a file beside a copy": ("echo >local/mine", "ignored: local/"),
    "a changed copy that is not ignored": ("echo >>notes.txt", "untracked: notes.txt"),
    "assume-unchanged": ("git update-index --assume-unchanged cart.py; echo >cart.py", "edited"),
    "skip-worktree": ("git update-index --skip-worktree cart.py; echo >cart.py", "edited"),
    "a detached commit": ("git checkout -q --detach; save a 1", "Write a (on no branch)"),
    "one in the reflog": ("git checkout -q --detach; save a 1; git checkout -q tax", "Write a"),
    "a rebase": ("save a 1; git rebase -q -x false HEAD~ || :", "in progress: a rebase"),
    "a nested worktree": (
        "git worktree add -q node_modules/x; echo >node_modules/x/y",
        "worktree:",
    ),
    "a submodule's commit": (SUBMODULE + "(cd lib; save b 1); git commit -qam up", "no remote"),
    "a check that fails": ('echo junk >"$(git rev-parse --git-path index)"', "unchecked"),
}


@pytest.mark.parametrize(("script", "said"), WORK.values(), ids=WORK)
def test_work_is_never_lost_unasked(shop, tree, sh, script, said):
    sh(script, tree)
    only_ignored = said.startswith("ignored")
    with pytest.raises(WouldLose) as refusal:
        remove(tree, str(shop), Consent(ignored=not only_ignored, everything=False))
    assert said in refusal.value.cause
    assert ("--ignored" if only_ignored else "--force") in refusal.value.fix
    assert os.path.isdir(tree)
    remove(tree, str(shop), Consent(ignored=only_ignored, everything=not only_ignored))
    assert not os.path.exists(tree)


KEPT = {
    "files": (
        "echo 2 >cart.py; echo 3 >n; rm .gitignore",
        "git show $K/work:cart.py $K/work:n",
        "2 3",
    ),
    "hidden edits": (
        WORK["skip-worktree"][0] + "; echo 2 >cart.py",
        "git show $K/work:cart.py",
        "2",
    ),
    "the index": ("echo 2 >a; git add a; echo 3 >a", "git show $K/staged:a $K/work:a", "2 3"),
    "a damaged index": (WORK["a check that fails"][0] + "; echo 2 >a", "git show $K/work:a", "2"),
    "a reset commit": ("save a 2; git reset -q --hard HEAD~", "git show $K/reflog-1:a", "2"),
    "a deleted folder": (
        "git checkout -q --detach; save a 2; rm -r $PWD",
        "git show $K/work:a",
        "2",
    ),
    "a submodule": (
        SUBMODULE + "cd lib; save b 2; echo 3 >c",
        "git show $I/work~:b $I/work:c",
        "2 3",
    ),
    "a repository": ("git init -q new; echo 2 >new/a", "git show $I/work:a", "2"),
    "a worktree": ("git worktree add -q local/x; echo 2 >local/x/y", "git show $I/work:y", "2"),
}


@pytest.mark.parametrize(("script", "recovery", "found"), KEPT.values(), ids=KEPT)
def test_what_is_removed_by_force_is_kept(shop, tree, sh, script, recovery, found):
    sh(script, tree)
    note = remove(tree, str(shop), Consent(everything=True))[1][-1]
    prefix = re.search(r"add FOLDER (\S+)/work`", note)[1]
    sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    inner = sh(f"git for-each-ref --format='%(refname)' '{prefix}/in-*/work'").removesuffix("/work")
    assert sh(f"K={prefix} I={inner}; {recovery}").split() == found.split()


def test_what_is_kept_goes_after_30_days(shop, tree, sh):
    for days in (29, 31):
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(time.time() - days * 86400))
        sh(f"git update-ref refs/veery/removed/d{days}/{stamp}-0000/work HEAD")
    remove(tree, str(shop))
    assert sh("git for-each-ref --format='%(refname)' refs/veery | cut -d/ -f4") == "d29\ntax"


def test_caches_copies_and_rewritten_commits_are_no_loss_and_the_branch_stays(shop, tree, sh):
    script = """
        mkdir -p node_modules/x pkg/__pycache__ .venv/bin .claude
        touch node_modules/x/i.js pkg/__pycache__/a.pyc .venv/bin/python .claude/activity.json
        echo '*' >.venv/.gitignore
        git update-index --assume-unchanged cart.py
        save a 1; git commit -q --amend -m again"""
    sh(SUBMODULE + script, tree)
    assert remove(tree, str(shop), dry_run=True)[0]
    assert os.path.isdir(tree)
    removed, (stays, kept) = remove(tree, str(shop))
    assert (removed, stays, "reflog-1" in kept) == (True, "the branch tax stays", True)
    assert sh("git log -1 --format=%s tax") == "again"


def test_a_worker_cannot_declare_its_own_files_disposable(shop, tree, sh):
    setting = """printf '[worktree]\\ndisposable = ["*.log"]' >.veery.toml"""
    sh(f"{setting}; git commit -qam x; echo >run.log", tree)
    with pytest.raises(WouldLose):
        remove(tree, str(shop))
    sh(setting)
    assert remove(tree, str(shop))[0]


@pytest.mark.parametrize(
    ("there", "here", "stays"),
    [
        (":", ":", False),
        ("save a 1; save b 1", "git merge -q --squash tax; git commit -qm both; save c 1", False),
        ("save a 1", "save a 2", True),
        ("git commit -q --allow-empty -m empty", ":", True),
    ],
)
def test_only_a_merged_branch_goes_even_with_force(shop, tree, sh, there, here, stays):
    sh(there, tree)
    sh(here)
    remove(tree, str(shop), Consent(ignored=True, everything=True))
    assert bool(sh("git branch --list tax")) == stays


def test_a_lock_holds_against_force(shop, tree, sh):
    sh(f"git worktree lock --reason 'on a stick' {tree}")
    with pytest.raises(Refused, match="on a stick"):
        remove(tree, str(shop), Consent(ignored=True, everything=True))


def test_a_deleted_folder_is_dropped_and_a_moved_one_is_not(shop, tree, sh):
    sh("git worktree add -q ../before; mv ../before ../after")
    shutil.rmtree(tree)
    remove(tree, str(shop))
    assert tree not in sh("git worktree list")
    assert sh("git -C ../after branch --show-current") == "before"


def test_a_folder_that_is_no_worktree_any_more_stays(shop, tree):
    shutil.rmtree(shop)
    assert not remove(tree, str(shop), Consent(ignored=True, everything=True))[0]
    assert os.path.exists(f"{tree}/cart.py")
