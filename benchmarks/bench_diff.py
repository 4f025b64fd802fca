"""The dashboard's Diff tab on 5,000 changed files, from its key until the first file is drawn."""

import json
import statistics
import time
from pathlib import Path

from benchmarks.dashboard import Screen
from benchmarks.measuring import Figure, command, side_by_side

FILES, LINES, ROUNDS = 5000, 50, 5


def _write(top, version):
    for number in range(FILES):
        (folder := top / f"d{number // 50}").mkdir(exist_ok=True)
        lines = [f"value_{number}_{line} = {line}\n" for line in range(LINES)]
        lines[10] = lines[30] = f"version = {version}\n"
        (folder / f"f{number}.py").write_text("".join(lines))


def run(box):
    _write(box.repository(), 0)
    box.run("sh", "-c", "git add . && git commit -qm files && git gc -q")
    spawned = box.veery("spawn", "agent-1", "--worktree", "--json", "--", "sleep", "3600")
    tree = Path(json.loads(spawned.stdout)["cwd"])
    versions = iter(range(1, 100))
    for what, script in (("committed", "git commit -qam more"), ("not committed", ":")):
        opened, stats = [], []
        for _ in range(ROUNDS):
            _write(tree, next(versions))  # so that no round finds the objects of an earlier one
            time.sleep(1.1)  # git reads a file again and again that is as new as the index
            box.run("sh", "-c", script, cwd=tree)
            stat = command(box, "git", "-C", tree, "diff", "--stat", "main")
            stats += side_by_side(stat, rounds=1)
            screen = Screen(box)
            screen.read(until="agent-1")
            screen.read(seconds=3)
            screen.press("3")
            opened.append(screen.read(until="d0/f0.py"))
            screen.close()
        allowed = (
            "the limit, which is 3 x `git diff --stat` + 500 ms",
            3 * statistics.median(stats) + 500,
        )
        yield Figure(f"{FILES} files, {what}", statistics.median(opened), "ms", allowed, at_most=1)
