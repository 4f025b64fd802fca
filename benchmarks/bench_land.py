"""20 landings beside the same steps in plain git, in a repository of 5,000 files.

Each worker has ended, and has left an edit and a new file. The check is `true`.
"""

import json
import time

from benchmarks.measuring import Figure, trimmed_mean
from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox

LANDINGS, FILES, ROUNDS = 20, 5000, 3
BY_HAND = """set -e
for tree in "$@"; do
    name=${tree##*/}
    git -C "$tree" add -A
    git -C "$tree" commit -qm "Work on $name"
    git worktree add -q --detach ../check main
    git -C ../check merge -q --no-edit "$name"
    (cd ../check && sh -c true)
    git merge -q --ff-only "$(git -C ../check rev-parse HEAD)"
    git worktree remove ../check
    git worktree remove "$tree"
    git branch -qd "$name"
done"""


def run(unused):
    times = {"veery": [], "git": []}
    for _ in range(ROUNDS):
        for way, taken in times.items():
            with Sandbox() as box:
                trees = _prepare(box)
                command = (
                    ["veery", "land", *trees]
                    if way == "veery"
                    else ["sh", "-c", BY_HAND, "sh", *trees.values()]
                )
                started = time.perf_counter()
                box.run(*command, timeout=900)
                taken.append(time.perf_counter() - started)
                assert len(list(box.cwd.glob("new*"))) == LANDINGS
                assert len(box.git("worktree", "list").splitlines()) == 1
    veery, git = map(trimmed_mean, times.values())
    yield Figure(f"{LANDINGS} landings", veery, "s", ("plain git", git), at_most=2)


def _prepare(box):
    shop = box.repository()
    stop_watcher(box)
    box.configure('[worktree]\ncheck = "true"\n')
    for number in range(FILES):
        (folder := shop / f"d{number // 50}").mkdir(exist_ok=True)
        (folder / f"f{number}").write_text("".join(f"{number} {line}\n" for line in range(50)))
    box.run("sh", "-c", "git add . && git commit -qm files && git gc -q")
    trees = {}
    for number in range(LANDINGS):
        script = f"echo more >>d0/f{number}; echo new >new{number}"
        trees[f"w{number}"] = json.loads(
            box.veery(
                "spawn", f"w{number}", "--worktree", "--json", "--", "sh", "-c", script
            ).stdout
        )
    box.veery("wait", *trees)
    time.sleep(1.1)  # git reads a file again and again that is as new as the index
    for each in (shop, *(entry["cwd"] for entry in trees.values())):
        box.git("status", cwd=each)
    return {name: entry["cwd"] for name, entry in trees.items()}
