"""`veery ls --json`, with one real Claude Code and then with fleets of 20, 200 and 1,000."""

from benchmarks import fleets
from benchmarks.measuring import Figure, command, side_by_side
from tests.support.api import ScriptedApi, say
from tests.support.claude import Claude
from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox

BASELINE = "`claude agents --json` with one agent"


def run(box):
    with ScriptedApi() as api, Sandbox() as large:
        box.repository()
        claude = Claude(box, api)
        stop_watcher(box)
        box.veery("setup", "--yes")
        agent = claude.start()
        agent.ask(say("Finished."))
        agent.until(lambda: [a["reason"] for a in box.json("ls")["agents"]] == ["done"])
        built_in = command(box, "claude", "agents", "--json")
        own, theirs = side_by_side(command(box, "veery", "ls", "--json"), built_in)
        yield Figure("1 agent", own, baseline=(BASELINE, theirs), at_most=1)

        agents, ratios, listing = [], {}, command(large, "veery", "ls", "--json")
        for size, bound in ((20, None), (200, 3), (1000, None)):
            fleets.grow(large, agents, size)
            own, theirs = side_by_side(listing, built_in, rounds=20)
            ratios[size] = own / theirs
            yield Figure(f"{size} agents", own, baseline=(BASELINE, theirs), at_most=bound)
            with fleets.counting_calls(large, "tmux") as tmux, fleets.counting_calls(large, "git"):
                listing()
                yield Figure(f"programs started for {size}", tmux(), "calls", at_most=1)
        yield Figure("growth from 200 to 1,000", ratios[1000] / ratios[200], "times", at_most=5)
