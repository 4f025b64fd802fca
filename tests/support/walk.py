"""A seeded random walk of real agents, with veery's word checked against the truth at each step.

The truth is known because the walk holds each request to the model, and each tool call, until it
picks what happens next. A `Walker` is one agent; its steps are the methods that `STEPS` names.
"""

import random
import time
from typing import NamedTuple

from tests.support import truth
from veery.fleet.scan import scan_fleet

LAG = 1.0  # a step is right if veery has it within this time...
STEADY = 0.4  # ...and for this long afterwards is right about every agent


class Result(NamedTuple):
    step: str
    delay: float | None  # None if veery never had it
    steady: bool
    explanation: str

    @property
    def right(self):
        return self.steady and self.delay is not None and self.delay <= LAG


def _wrong(walkers):
    """What was said wrongly at this look, and from which evidence."""
    live = [agent for agent in scan_fleet().agents if agent.state != "stopped"]
    faults = []
    for walker in walkers:
        own = [agent for agent in live if agent.pid == walker.pid]
        live = [agent for agent in live if agent not in own]
        if (shown := [*map(truth.words, own)] or ["stopped"]) != [walker.truth]:
            screen = walker.agent.screen() if walker.agent else ""
            faults.append(f"should be {walker.truth}, is {shown}: {_why(own)}\n{screen}")
    return faults + [f"is no walker's: {_why([ghost])}" for ghost in live]


def _why(agents):
    return [(agent.rule, agent.claims) for agent in agents]


def _check(step, walkers, patience):
    began = time.monotonic()
    while (wrong := _wrong(walkers)) and time.monotonic() - began < patience:
        time.sleep(0.01)
    delay = None if wrong else time.monotonic() - began
    steady_until = time.monotonic() + STEADY
    while not wrong and time.monotonic() < steady_until:
        time.sleep(0.05)
        wrong = _wrong(walkers)
    return Result(step, delay, not wrong, "\n".join(wrong))


def walk(walkers, steps, seed, patience=5):
    """Yields a `Result` for each step."""
    chance = random.Random(seed)
    for _ in range(steps):
        walker = chance.choice(walkers)
        before, weights = walker.situation, walker.possible_steps()
        (step,) = chance.choices(list(weights), list(weights.values()))
        getattr(walker, step)()
        yield _check(f"{before}: {step}", walkers, patience)
