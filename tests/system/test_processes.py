"""Both process back ends, on real processes."""

import time

import pytest

from veery.system.processes import Processes

TICK_S = 0.02


@pytest.mark.parametrize("backend", ["native", "portable"])
def test_a_start_is_known_to_a_clock_tick(box, monkeypatch, backend):
    monkeypatch.setenv("VEERY_PROCESS_BACKEND", backend)
    before = time.time()
    pid = box.start("sleep", "99").pid
    after = time.time()
    assert before - TICK_S <= Processes().get(pid).started_at <= after + TICK_S
