"""Timing, and the figures that come of it."""

import math
import random
import statistics
import subprocess
import time
from dataclasses import dataclass


@dataclass
class Figure:
    """`at_most` bounds the ratio to the baseline where there is one, and otherwise the value."""

    what: str
    value: float
    unit: str = "ms"
    baseline: tuple[str, float] | None = None
    at_most: float | None = None

    @property
    def judged(self):
        return self.value / self.baseline[1] if self.baseline else self.value

    @property
    def met(self):
        return self.at_most is None or self.judged <= self.at_most

    def __str__(self):
        line = f"{self.what}: {self.value:.2f} {self.unit}"
        if self.baseline:
            name, value = self.baseline
            line += f", {self.judged:.2f} times {name} ({value:.2f} {self.unit})"
        if self.at_most is not None:
            bound = f"{round(self.at_most, 3):g} {'times' if self.baseline else self.unit}"
            line += f"; target at most {bound}: {'met' if self.met else 'MISSED'}"
        return line


def command(box, *words, input=b"", env=None):
    """A function that runs a whole process in the sandbox, and fails if that does."""
    argv = [str(word) for word in words]
    options = {"env": box.env | (env or {}), "cwd": box.cwd, "stdout": subprocess.DEVNULL}
    return lambda: subprocess.run(argv, input=input, check=True, **options)


def side_by_side(*contenders, rounds=40, between=None):
    """Each function's usual time in ms. They take turns in shuffled order, so load hits all alike.

    `between` runs after each round, outside the timing. The first rounds only warm up.
    """
    samples = [[] for _ in contenders]
    order = list(zip(contenders, samples, strict=True))
    shuffle = random.Random(0).shuffle
    for _ in range(rounds + 2):
        shuffle(order)
        for contender, times in order:
            started = time.perf_counter()
            contender()
            times.append((time.perf_counter() - started) * 1000)
        if between:
            between()
    return [trimmed_mean(times[2:]) for times in samples]


def trimmed_mean(times):
    """Without the tenth at each end. A median would jump between a shared core's two speeds."""
    cut = len(times) // 10
    return statistics.fmean(sorted(times)[cut : len(times) - cut])


def percentile(samples, rank):
    return sorted(samples)[math.ceil(len(samples) * rank / 100) - 1]
