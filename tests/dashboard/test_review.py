"""Reviewing, checking and landing from the dashboard."""

from pathlib import Path

import pytest

from tests.support.dashboard import simulated_worker, use_dashboard
from tests.support.sandbox import until
from veery.operations.peek import peek

NUMBERS = "".join(f"n{number} = {number}\n" for number in range(1, 41))


@pytest.fixture
def tree(box, call):
    """That of the worker `w`, with two hunks in one file, and a long new file."""
    (box.repository() / "cart.py").write_text(NUMBERS)
    box.git("commit", "-qam", "Count")
    tree = Path(simulated_worker(box, call, "w", "--worktree").cwd)
    (tree / "cart.py").write_text(NUMBERS.replace("= 2\n", "= 'two'\n").replace("n30 = 30\n", ""))
    (tree / "long.txt").write_text("x\n" * 3000 + "\x1b[8m[bold]" + "-" * 120 + "the end\n")
    return tree


async def review(user):
    await user.see("idle: ")
    await user.press("v")
    await user.until(lambda: user.app.detail.diff.rows.diff.snapshot, "the diff")


async def comment(user, place, text):
    await user.press("c")
    await user.see(f"Comment on {place} ")
    await user.press(*text, "enter")
    await user.see(f"┃ {text}")


def test_comments_last_follow_their_lines_and_go_as_one_prompt(box, tree):
    async def write(user):
        await review(user)
        await user.press("}", "j", "v", "j", "j")
        await comment(user, "cart.py:1-2", "why")
        await user.press("}", *"jjjj")
        await comment(user, "cart.py:30 (removed)", "keep")
        await user.press("]")
        await comment(user, "long.txt", "no")
        await user.press("j", "x")
        await user.see("Delete this comment?")
        await user.press("y")
        await user.see("2 comments")

    async def send(user):
        await review(user)
        await user.see("┃ why")
        await user.press("s")
        await user.see("Send 2 comments to w?")
        await user.press("y")
        await user.see("w: delivered")
        await user.see_no("┃ why")
        assert peek(user.app.agent).prompt.split("\n\n")[1:] == [
            "1. cart.py:2-3\n>  n1 = 1\n> -n2 = 2\n> +n2 = 'two'\nwhy",
            "2. cart.py:30 (removed)\n> -n30 = 30\nkeep",
        ]
        (tree / "fix.py").write_text("fixed = True\n")
        await user.press("u")
        await user.see("since the last review")
        assert "+fixed = True" in user.screen() and "long.txt" not in user.screen()

    use_dashboard(box, write)
    (tree / "cart.py").write_text("import os\n" + (tree / "cart.py").read_text())
    use_dashboard(box, send)


def test_nothing_is_cut_off_or_hidden_and_only_what_was_shown_is_reviewed(box, tree):
    async def visit(user):
        await review(user)
        strips = user.app.screen._compositor.render_strips()
        pieces = {piece.text: piece.style.color for strip in strips for piece in strip}
        assert pieces["'two'"] != pieces["n2 = "]
        await user.press("G")
        await user.see(r"3001 +\x1b[8m[bold]---")
        await user.press("l")
        await user.see("the end")
        (tree / "late.py").write_text("unseen\n")
        await user.app.detail.diff.read()
        await user.see("It has changed")
        await user.press("h", "d")
        await user.see("reviewed up to here")
        await user.press("u")
        await user.see("1 file since the last review")
        await user.see("+unseen")
        await user.press("escape")
        await user.see("v review")

    use_dashboard(box, visit)


def test_check_and_land(box, tree):
    (box.cwd / ".veery.toml").write_text('[worktree]\ncheck = "test -e good"')

    async def visit(user):
        await user.see("idle: ")
        await user.press("t")
        await user.see("Run the check command?")
        await user.press("y")
        await user.see("the check failed")
        await user.see("2 ✗")
        (tree / "good").touch()
        await user.press("t")
        await user.see("2 ✓ ready")
        await user.press("L")
        await user.see("Land w on main?")
        await user.press(*"Go", "enter")
        await user.see("landed w on main")

    use_dashboard(box, visit)
    assert (box.git("log", "-1", "--format=%s", "--", "good"), tree.exists()) == ("Go", False)


def test_a_shell_and_the_editor_in_the_worktree(box, tree):
    (box.bin / "nano").write_text('#!/bin/sh\necho "$PWD $*" >~/edited')
    (box.bin / "nano").chmod(0o755)
    pane = box.pane("env", "EDITOR=nano -w", "SHELL=/bin/sh", "PS1=shell>", "veery")

    def after(shown, *keys):
        until(lambda: shown in box.screen(pane), shown, explain=lambda: box.screen(pane))
        box.tmux("send-keys", "-t", pane, *keys)

    after("idle: ", "!")
    after("shell>", "C-c")
    after("^C\nshell>", "touch mine; exit", "Enter")
    after("idle: ", "v")
    after("3 files against main", "}", "j", "j", "j", "e")
    edited = box.home / "edited"
    until(lambda: edited.exists() and edited.read_text(), "the editor")
    assert edited.read_text() == f"{tree} -w +2 ./cart.py\n"
