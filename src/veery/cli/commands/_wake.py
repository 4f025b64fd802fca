"""Starts the watcher, for the hook."""

from veery.watcher import control
from veery.watcher.launch import launch


def main(argv: list[str]) -> int:
    if not control.is_held() and not control.running():
        launch()
    return 0
