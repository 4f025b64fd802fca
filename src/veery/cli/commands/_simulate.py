"""One of the demo's simulated agents."""

from veery.agents import simulation
from veery.demo.actor import Actor


def main(argv: list[str]) -> int:
    if "--version" in argv:
        print(simulation().VERSION)
    else:
        Actor(argv).live()
    return 0
