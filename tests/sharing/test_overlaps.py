import itertools
import json
import os
import random
import time
from unittest import mock

import pytest

from tests.support.sandbox import until
from tests.support.sharing import worktree
from tests.support.standin import StandIn
from veery.sharing import changes
from veery.system.git import Git


def test_conflicts_are_told_apart_and_nothing_is_touched(box, shop, call, ask):
    (shop / "long.txt").write_text("".join(f"{n}\n" for n in range(20)))
    box.run("sh", "-c", "git add . && git commit -qm long")
    one, two = worktree(box, "one"), worktree(box, "two")
    box.run("sh", "-c", "echo 2 >cart.py; echo end >>long.txt; git commit -qam x", cwd=one)
    (two / "long.txt").write_text("start\n" + (shop / "long.txt").read_text())
    for folder, name in ((two, "cart.py"), (one, "né w"), (two, "né w"), (two, "alone")):
        (folder / name).write_text(folder.name)

    def everything():
        return {p: p.read_bytes() for p in shop.parent.rglob("*") if p.is_file()}

    before, found = everything(), ask("overlaps")["overlaps"]
    assert everything() == before
    verdicts = [(each["path"], each["conflict"]) for each in found]
    assert verdicts == [("cart.py", True), ("né w", True), ("long.txt", False)]
    assert [side["id"] for side in found[0]["worktrees"]] == ["one", "two"]
    StandIn(box, cwd=two).working()
    stored = ask("ls")["agents"][0]["overlaps"]
    assert stored[0] == {"path": "cart.py", "with": "one", "conflict": True}

    def warning(path):
        payload = {"tool_name": "Edit", "cwd": str(two), "tool_input": {"file_path": str(path)}}
        return call("_overlap_warning", input=json.dumps(payload)).stdout

    reply = json.loads(warning(two / "cart.py"))["hookSpecificOutput"]
    assert "'one' (the two would conflict)" in reply.pop("additionalContext")
    assert reply == {"hookEventName": "PreToolUse"}
    assert "'two'" in warning(one / "alone")
    assert warning(two / "alone") == call("_overlap_warning", input="{").stdout == ""
    assert "no git worktree" in call("overlaps", box.home, code=2).stderr


def test_many_pairs_take_few_rows_and_only_what_has_changed_is_tried_again(box, shop, call, ask):
    folders = [worktree(box, f"w{number}") for number in range(7)]
    for folder in folders:
        (folder / "cart.py").write_text(f"{folder.name}\n")
    (row,) = call("overlaps").stdout.splitlines()
    assert row == "cart.py  would conflict  each two of w0, w1, w2, w3, w4, w5 and 1 more"
    with mock.patch.object(
        Git, "trial_merges", autospec=True, side_effect=Git.trial_merges
    ) as tried:
        assert len(ask("overlaps")["overlaps"]) == 21 and not tried.called
        (folders[1] / "cart.py").write_text("w0\n")
        assert call("overlaps").stdout.splitlines()[1] == "cart.py  merges cleanly  w0 and w1"
        assert len(tried.call_args.args[1]) == 6


def test_the_watcher_keeps_overlaps_and_mirrors(box, shop, call, ask):
    other, mirror = worktree(box, "other"), shop / ".claude/activity.json"
    (shop / "cart.py").write_text("2\n")
    (other / "cart.py").write_text("3\n")
    agent = StandIn(box).working()
    call("broadcast", "Prices")
    os.utime(mirror, (time.time() - 9.5,) * 2)
    agent.hook("PreToolUse", tool_name="Skill", tool_input={"skill": "review"})
    call("watcher", "start")
    until(lambda: json.loads(mirror.read_text())["skill"] == "review", "the mirror")
    assert until(lambda: ask("ls")["agents"][0]["overlaps"], "the overlap")[0]["conflict"]


@pytest.mark.parametrize("roots", [1, 2])
def test_the_merge_bases_of_all_pairs_are_gits_own(box, shop, roots):
    dice, stream = random.Random(roots), ""
    for n in range(1, 30):
        earlier = range(n % roots or roots, n, roots)
        parents = dice.sample(earlier, min(len(earlier), dice.choice((1, 1, 2))))
        stream += (
            f"commit refs/heads/c{n}\nmark :{n}\ncommitter x <x@example.com> {n} +0000\ndata 0\n"
        )
        stream += "".join(f"{w} :{p}\n" for w, p in zip(("from", "merge"), parents, strict=False))
    box.git("fast-import", "--quiet", input=stream)
    heads = box.git("rev-parse", *(f"c{n}" for n in (8, 13, 22, 25, 27, 28, 29))).split()
    found = changes.forks(str(shop / ".git"), frozenset(heads))
    for pair in itertools.combinations(heads, 2):
        assert found.get(frozenset(pair), "") == box.git("merge-base", *pair, code=None)
