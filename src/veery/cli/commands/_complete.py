"""Prints the words that could come next, for the shells' completion scripts."""

from veery.cli.completing import candidates


def main(argv: list[str]) -> int:
    for word in candidates(argv):
        print(word)
    return 0
