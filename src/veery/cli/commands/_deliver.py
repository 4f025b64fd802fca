"""Type a worker's kept prompt once it is ready. Its launcher starts this, with the worker's id."""

from veery.operations.readiness import deliver


def main(argv: list[str]) -> int:
    deliver(argv[0])
    return 0
