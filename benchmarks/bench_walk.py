"""Accuracy and delay in a random walk of three real agents at once.

VEERY_TEST_STEPS and VEERY_TEST_SEED change the walk. VEERY_TEST_WITHOUT may be `hooks` or
`presence`, to take that source away.
"""

import os
import statistics

from benchmarks.measuring import Figure, percentile
from tests.support.api import ScriptedApi
from tests.support.claude import Claude
from tests.support.walk import walk
from tests.support.walkers import ClaudeWalker


def run(box):
    steps, seed = (
        int(os.environ.get("VEERY_TEST_STEPS", 1000)),
        os.environ.get("VEERY_TEST_SEED", "0"),
    )
    without = os.environ.get("VEERY_TEST_WITHOUT")
    with ScriptedApi() as api:
        box.repository()
        claude = Claude(box, api)
        if without != "hooks":
            box.veery("setup", "--yes")
        if without == "presence":
            (claude.config / "sessions").touch()
        results = []
        for number, result in enumerate(
            walk([ClaudeWalker(claude) for _ in range(3)], steps, seed)
        ):
            results.append(result)
            if not result.right:
                print(f"step {number}, {result.step}, delay {result.delay}\n{result.explanation}")
    delays = [result.delay * 1000 for result in results if result.delay is not None]
    wrong = sum(not result.right for result in results)
    yield Figure(f"Claude Code, wrong of {steps} steps", wrong, "steps", at_most=0)
    yield Figure("delay, median", statistics.median(delays))
    yield Figure("delay, 95th percentile", percentile(delays, 95))
    yield Figure("delay, longest", max(delays))
