import pytest

from tests.support.installed import stop_watcher


@pytest.fixture(autouse=True)
def quick(box, monkeypatch):
    stop_watcher(box)
    monkeypatch.setattr("veery.dashboard.app._SEEN_AFTER_S", 0)
    # The pilot waits for the process to fall idle after each key; these tests wait on conditions.
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.002)
