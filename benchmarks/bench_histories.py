"""Random histories on real git, with the rules of merging checked after each step.

VEERY_TEST_STEPS changes their length, and VEERY_TEST_SEED the steps. A broken rule ends the run.
"""

import os
from collections import Counter

from benchmarks.measuring import Figure
from tests.support.histories import play


def run(unused):
    wanted = int(os.environ.get("VEERY_TEST_STEPS", "10000"))
    steps = Counter(play(wanted, os.environ.get("VEERY_TEST_SEED", "0")))
    print(dict(steps.most_common()))
    yield Figure("steps that kept every rule", steps.total(), "steps")
