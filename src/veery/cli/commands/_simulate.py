"""One of the demo's simulated agents."""

from veery.agents import simulator
from veery.demo.agent import Actor


def main(argv: list[str]) -> int:
    if "--version" in argv:
        print(simulator().version)
    else:
        Actor(argv).live()
    return 0
