"""`veery overlaps` where all worktrees have changed one file, none of them with a commit."""

import os

from benchmarks.measuring import Figure
from tests.support.installed import stop_watcher
from tests.support.sharing import worktree

SIZES = (10, 25, 50, 100)


def _processor_seconds(box):
    before = sum(os.times()[2:4])
    listed = box.json("overlaps", timeout=600)["overlaps"]
    return sum(os.times()[2:4]) - before, listed


def run(box):
    stop_watcher(box)
    (box.repository() / "cart.py").write_text("".join(lines := [f"{n}\n" for n in range(300)]))
    box.git("commit", "-qam", "long")
    folders = []
    for size in SIZES:
        folders += [worktree(box, f"task-{number}") for number in range(len(folders), size)]
        for number, folder in enumerate(folders):  # every other one changes the first line
            at = 3 * number * (number % 2)
            (folder / "cart.py").write_text(
                "".join([*lines[:at], f"{number}!\n", *lines[at + 1 :]])
            )
        (first, listed), (again, same) = _processor_seconds(box), _processor_seconds(box)
        conflicts = sum(each["conflict"] for each in listed)
        assert (len(listed), same) == (size * (size - 1) // 2, listed)
        assert conflicts == (half := (size + 1) // 2) * (half - 1) // 2
        yield Figure(f"{size} worktrees, processor time", first, "s", at_most=5)
        yield Figure("  again", again, "s", at_most=1)
