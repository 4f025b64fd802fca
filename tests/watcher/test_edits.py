import time

import pytest

from tests.support.sandbox import until
from veery.system.checkout import locate
from veery.watcher import edits


@pytest.fixture
def untouched(box, monkeypatch):
    """Returns a time since which nothing has changed."""
    monkeypatch.setattr(edits, "_HOUR_S", 10**12)
    box.repository()
    box.run("sh", "-c", "mkdir -p empty/within built; echo built/ >.gitignore; touch built/a")
    return lambda: until(lambda: edits.none_since(locate(box.cwd), at := time.time()) and at)


def test_all_that_git_would_see_is_an_edit(box, untouched):
    for script in (
        "echo 2 >>cart.py",
        "touch -r cart.py ../then; echo price = 7 >cart.py; touch -r ../then cart.py",
        "touch empty/within/new",
        "git add .",
        "git commit -qm more",
        "git reset -q --soft HEAD^",
        "mv empty moved",
        "echo moved >>.git/info/exclude",
    ):
        at = untouched()
        box.run("sh", "-c", script)
        assert [edits.none_since(locate(box.cwd), at) for _ in range(2)] == [False] * 2, script
    at = untouched()
    box.run("sh", "-c", "touch built/b; git status", env={"GIT_OPTIONAL_LOCKS": "0"})
    assert edits.none_since(locate(box.cwd), at)


def test_it_does_not_speak_for_another_repository_within(box, untouched):
    box.git("init", "-q", "inner")
    assert not edits.none_since(locate(box.cwd), time.time() + 60)
