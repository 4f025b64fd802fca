"""One of the demo's simulated agents."""

from veery.agents import simulator
from veery.demo.agent import DemoAgent


def main(argv: list[str]) -> int:
    if "--version" in argv:
        print(simulator().version)
    else:
        DemoAgent(argv).main_loop()
    return 0
