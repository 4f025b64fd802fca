"""`veery usage` on 1 GB of transcripts, beside ccusage."""

import json
import shutil

from benchmarks import fleets
from benchmarks.measuring import Figure, command, side_by_side
from benchmarks.transcripts import write_history
from tests.support import programs

FIELDS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_tokens": "cacheReadTokens",
    "cache_write_tokens": "cacheCreationTokens",
    "cost_usd": "totalCost",
}
OURS, THEIRS = ("veery", "usage", "--json"), ("ccusage", "daily", "--json", "--offline")


def run(box):
    programs.provide(box, "ccusage").resolve().chmod(0o755)  # as its launcher would
    write_history(box)
    yield Figure("the first run, memory", fleets.peak_megabytes(box, *OURS), "MB")
    ours, theirs = (json.loads(box.run(*words).stdout)["totals"] for words in (OURS, THEIRS))
    for own, other in FIELDS.items():
        yield Figure(own, ours[own], "")
        yield Figure("  its difference", round(abs(ours[own] - theirs[other]), 2), "", at_most=0)
    contenders = command(box, *OURS), command(box, *THEIRS)
    later, rival = side_by_side(*contenders, rounds=10)
    yield Figure("a later run", later, baseline=("ccusage", rival), at_most=0.5)

    def first_run():
        shutil.rmtree(box.state / "history")
        box.run(*OURS, timeout=600)

    first, rival = side_by_side(first_run, contenders[1], rounds=3)
    yield Figure("the first run", first, baseline=("ccusage", rival), at_most=5)
