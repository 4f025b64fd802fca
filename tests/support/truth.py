"""Compares what veery says of a real agent with what a test knows to be so."""

import time

from tests.support.sandbox import until
from veery.fleet.scan import scan_fleet
from veery.operations.why import why

HOLD = 0.7  # longer than any source lags, so that a state which is only passed through shows up


def words(agent):
    return "/".join(filter(None, (agent.state, agent.reason))) if agent else "stopped"


def entry(pid):
    """The one live entry for this pid, or None."""
    found = [a for a in scan_fleet().agents if a.pid == pid and a.state != "stopped"]
    assert len(found) < 2, found
    return found[0] if found else None


def explain(terminal):
    agent = entry(terminal.pid)
    rows = why(agent).evidence if agent else []
    return "\n".join(
        [words(agent), agent.rule if agent else "", *map(str, rows), terminal.screen()]
    )


def expect(terminal, truth, detail=""):
    """veery comes to say `truth`, such as `idle/done` or `idle`, and then keeps to it."""
    right_since = None

    def holds():
        nonlocal right_since
        agent = entry(terminal.pid)
        right = truth in (words(agent), words(agent).partition("/")[0])
        if not right or detail not in (agent.detail if agent else ""):
            right_since = None
            return False
        right_since = right_since or time.monotonic()
        time.sleep(0.1)
        return time.monotonic() - right_since > HOLD and (agent or True)

    return until(holds, f"{truth} {detail}", explain=lambda: explain(terminal))
