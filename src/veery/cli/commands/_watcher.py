"""The watcher itself. It ends at once if another runs."""

from contextlib import ExitStack

from veery.system import files, paths
from veery.watcher import control


def main(argv: list[str]) -> int:
    with ExitStack() as stack:
        if control.running():
            return 0
        try:
            stack.enter_context(files.lock(paths.state("locks", "watcher"), timeout=1))
        except files.LockHeld:
            return 0
        # Only now, since many agents' hooks may each have started one.
        from veery.watcher.daemon import serve
        from veery.watcher.launch import launch

        upgraded = serve()
    if upgraded:
        launch()
    return 0
