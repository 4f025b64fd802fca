"""`veery history` on 1 GB of transcripts in 5,000 conversations, beside `grep -r`.

Each turn has a prompt, two replies, and three tool results with source code. A tenth of the bytes
are prompts and replies. Their words are drawn from 50,000, as often as words in a language are.
"""

import itertools
import json
import random
import subprocess
import time
import uuid

from benchmarks import fleets
from benchmarks.measuring import Figure, command, side_by_side
from tests.support.standin import reply, stamp, tool_result, tool_use, transcript_path, user

CONVERSATIONS, BYTES, PROJECTS = 5000, 1 << 30, 40


def write_history(box):
    """Returns the words, the most frequent first."""
    chance = random.Random(0)
    words = [
        "".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 10)))
        for _ in range(50_000)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length):
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    code = ["\n".join(text(8) for _ in range(75)) for _ in range(200)]
    sizes = [chance.lognormvariate(0, 1) for _ in range(CONVERSATIONS)]
    total, written, due = sum(sizes), 0, 0
    for number, size in enumerate(sizes):
        cwd, id = (
            box.home / f"code/project-{number % PROJECTS}",
            str(uuid.UUID(int=chance.getrandbits(128))),
        )
        (path := transcript_path(box.home / ".claude", cwd, id)).parent.mkdir(
            parents=True, exist_ok=True
        )
        common = {
            "cwd": str(cwd),
            "sessionId": id,
            "gitBranch": "main",
            "timestamp": stamp(time.time() - number * 500),
        }
        due += size / total * BYTES
        with path.open("w") as file:
            while written < due or not file.tell():
                turn = [user(text(40)), reply(text(30), "tool_use")]
                for call in range(3):
                    result = tool_result(f"call_{call}")
                    result["message"]["content"][0]["content"] = chance.choice(code)
                    turn += [tool_use(f"call_{call}", command=text(5)), result]
                lines = (
                    json.dumps(entry | common, separators=(",", ":"))
                    for entry in [*turn, reply(text(180))]
                )
                written += file.write("\n".join(lines) + "\n")
    return words


def run(box):
    words, folder = write_history(box), box.home / ".claude/projects"
    began = time.monotonic()
    yield Figure(
        "the first index, memory", fleets.peak_megabytes(box, "veery", "history"), "MB", at_most=150
    )
    yield Figure("the first index", time.monotonic() - began, "s")
    index = next((box.state / "cache/history").iterdir())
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
