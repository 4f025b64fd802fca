"""`veery history` on 1 GB of transcripts in 5,000 conversations, beside `grep -r`."""

import itertools
import subprocess
import time

from benchmarks import fleets
from benchmarks.measuring import Figure, command, side_by_side
from benchmarks.transcripts import write_history


def run(box):
    words, folder = write_history(box), box.home / ".claude/projects"
    began = time.monotonic()
    yield Figure(
        "the first index, memory", fleets.peak_megabytes(box, "veery", "history"), "MB", at_most=150
    )
    yield Figure("the first index", time.monotonic() - began, "s")
    index = next((box.state / "history").iterdir())
    yield Figure("its size", index.stat().st_size / 2**20, "MB")
    index.unlink()
    began = time.monotonic()
    first = box.start("veery", "history", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    times = [began, *(time.monotonic() for _ in first.stderr), time.monotonic()]
    silence = max(later - earlier for earlier, later in itertools.pairwise(times))
    yield Figure("the longest time without a line of progress", silence, "s", at_most=3)

    searches = {
        "a rare word": words[-1:],
        "a common word": words[30:31],
        "three words": words[2000:2003],
    }
    for what, wanted in searches.items():
        assert box.json("history", *wanted)["conversations"]
        # With its output going to /dev/null, grep would stop at the first match.
        grep = command(box, "sh", "-c", 'grep -r "$0" "$1" | cat', wanted[0], folder)
        ours, theirs = side_by_side(command(box, "veery", "history", *wanted), grep, rounds=10)
        yield Figure(what, ours, baseline=("`grep -r`", theirs), at_most=1 / 3)
