"""Misses in a random walk through veery's own commands, for each program.

VEERY_TEST_WALK picks programs and their steps, as `claude=50,codex=20`. VEERY_TEST_SEED changes the
walk.
"""

import os
from collections import Counter

from benchmarks.bench_walk import WALKS
from benchmarks.measuring import Figure
from tests.support.drive import drive


def run(unused):
    for pair in os.environ.get("VEERY_TEST_WALK", WALKS).split(","):
        name, steps = pair.split("=")
        results = []
        for result in drive(name, int(steps), os.environ.get("VEERY_TEST_SEED", "0")):
            results.append(result)
            if result.fault:
                lately = [each.step for each in results[-4:]]
                print(
                    f"step {len(results)}, {lately}, {result.settings}\n{result.fault}", flush=True
                )
        print(dict(Counter(result.step.partition(": ")[2] for result in results).most_common()))
        missed = sum(bool(result.fault) for result in results)
        yield Figure(f"{name}, missed of {steps} steps", missed, "steps", at_most=0)
        yield Figure("  homes", len({result.settings for result in results}), "sets of settings")
