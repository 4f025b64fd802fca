"""Writes 1 GB of Claude Code's transcripts, in 5,000 conversations.

Each turn has a prompt, two replies, and three tool results with source code, from four requests. A
tenth of the bytes are prompts and replies. Their words are drawn from 50,000, as often as words in
a language are. Every tenth conversation is a fork of the one before. Every fifth has a subagent.
"""

import itertools
import json
import random
import time
import uuid

from tests.support.standin import billed, reply, stamp, tool_result, tool_use, transcript_path, user

CONVERSATIONS, BYTES, PROJECTS = 5000, 1 << 30, 40
MODELS = ("claude-opus-4-5", "claude-sonnet-4-5", "claude-haiku-4-5")


class _Writer:
    def __init__(self):
        chance = self.chance = random.Random(0)
        self.words = [
            "".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 10)))
            for _ in range(50_000)
        ]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, 50_001)))
        self._code = ["\n".join(self._text(8) for _ in range(75)) for _ in range(200)]

    def _text(self, length):
        return " ".join(self.chance.choices(self.words, cum_weights=self._weights, k=length))

    def turn(self, model, clock):
        """The first line of a reply has only the output so far."""
        entries = [user(self._text(40))]
        for call in range(4):
            id = f"{self.chance.getrandbits(96):024x}"
            tokens = [self.chance.randint(2, most) for most in (50, 900, 150_000, 3000)]
            about = {"id": f"msg_{id}", "model": model, "requestId": f"req_{id}"}
            if call == 0:
                said = reply(self._text(30), "tool_use")
                entries.append(billed(said, tokens[0], 1, *tokens[2:], **about))
            if call == 3:
                entries.append(billed(reply(self._text(180)), *tokens, **about))
            else:
                result = tool_result(f"call_{call}")
                result["message"]["content"][0]["content"] = self.chance.choice(self._code)
                used = tool_use(f"call_{call}", command=self._text(5))
                entries += [billed(used, *tokens, **about), result]
        return [entry | {"timestamp": stamp(next(clock))} for entry in entries]


def _append(path, entries, common):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        return sum(
            file.write(json.dumps(e | common, separators=(",", ":")) + "\n") for e in entries
        )


def write_history(box):
    """Returns the words, the most frequent first."""
    writer, first_turn = _Writer(), []
    sizes = [writer.chance.lognormvariate(0, 1) for _ in range(CONVERSATIONS)]
    total, written, due = sum(sizes), 0, 0
    for number, size in enumerate(sizes):
        cwd = box.home / f"code/project-{number % PROJECTS}"
        id = str(uuid.UUID(int=writer.chance.getrandbits(128)))
        path = transcript_path(box.home / ".claude", cwd, id)
        common = {"cwd": str(cwd), "sessionId": id, "gitBranch": f"task-{number // 400}"}
        clock = itertools.count(time.time() - 86400 - (CONVERSATIONS - number) * 500, 4)
        model, due = MODELS[number % len(MODELS)], due + size / total * BYTES
        written += _append(path, first_turn if number % 10 == 9 else [], common)
        written += _append(path, first_turn := writer.turn(model, clock), common)
        if number % 5 == 0:
            inner = path.with_suffix("") / "subagents/agent-a1.jsonl"
            written += _append(
                inner, writer.turn(MODELS[-1], clock), common | {"isSidechain": True}
            )
        while written < due:
            written += _append(path, writer.turn(model, clock), common)
    return writer.words
