import pytest

from veery.system.git import Git, GitError, without_credentials


def test_worktrees_with_odd_paths_and_states(box):
    shop = box.repository()
    odd = box.home / "line\nbreak é"
    box.git("worktree", "add", "--detach", "--lock", "--reason", "in use", odd)
    main, other = Git(str(shop)).worktrees()
    assert (main.path, main.branch, main.locked) == (str(shop), "main", None)
    assert (other.path, other.branch, other.locked) == (str(odd), None, "in use")


def test_a_failure_has_gits_words_and_no_credentials(box):
    with pytest.raises(GitError, match="not a git repository"):
        Git(str(box.home)).run("status")
    said = "cannot reach 'https://me:p@ss@example.com/a.git' or ssh://token@example.com/b@c"
    wanted = "cannot reach 'https://example.com/a.git' or ssh://example.com/b@c"
    assert without_credentials(said) == wanted
