"""The watcher itself."""

from veery.watcher.daemon import serve


def main(argv: list[str]) -> int:
    serve()
    return 0
