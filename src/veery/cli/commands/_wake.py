"""Starts the watcher, for the hook."""

from veery.system import files, paths
from veery.watcher import control
from veery.watcher.launch import launch


def main(argv: list[str]) -> int:
    if control.running():
        files.remove(paths.state("watcher.tried"))  # without /proc the hook asks now and then
    elif not control.is_held():
        launch()
    return 0
