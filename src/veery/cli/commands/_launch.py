"""Run one worker. `veery spawn` starts this, with the state folder and the worker's id."""

import os

from veery.workers.launcher import launch


def main(argv: list[str]) -> int:
    os.environ["VEERY_STATE_DIR"], worker_id = argv
    return launch(worker_id)
