"""Wait until agents stop working, and say how they did.

Exit 0: done. 4: it needs input. 1: failed or gone. 124: timed out. With several targets, a
failure counts before a need for input. A plain program works until it exits.

examples:
  veery send tax "Add a test" && veery wait tax && veery reply tax
  veery wait tax docs --any --timeout 600
  veery wait tax --for idle           go on waiting while it is at a dialog
"""

import argparse

from veery.cli.driving import look
from veery.cli.options import add_json, state_argument, timeout_argument
from veery.cli.output import print_json
from veery.fleet.targets import resolve
from veery.model.errors import TimedOut
from veery.model.states import Reason, State
from veery.model.text import plain
from veery.model.wire import agent_json
from veery.operations.wait import Outcome, WaitResult, wait

_EXIT_CODES = {Outcome.FAILED: 1, Outcome.GONE: 1, Outcome.NEEDS_INPUT: 4}


def _state(word: str) -> State | Reason:
    return Reason(word) if word in list(Reason) else state_argument(word)


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", metavar="TARGET", nargs="+", help="a name, an id or its start, or a pane id")
    add("--for", dest="until", metavar="STATE", type=_state, help="this state, or this reason")
    add("--any", action="store_true", help="return with the first of them")
    add("--timeout", metavar="SEC", type=timeout_argument, help="give up after this long")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    fleet = look()
    agents = [resolve(fleet, word) for word in args.targets]
    results = wait(agents, until=args.until, any_one=args.any, timeout=args.timeout)
    ended = [result for result in results if result.outcome is not Outcome.PENDING]
    if args.json:
        shown = ended if args.any and ended else results
        rows = [
            {**agent_json(r.agent), "outcome": r.outcome, "note": r.note or None} for r in shown
        ]
        print_json({"version": 1, "agents": rows})
    else:
        print(*map(_line, ended), sep="\n", end="\n" * bool(ended))
    if not ended or (len(ended) < len(results) and not args.any):
        late = (f"{r.agent.name} is {r.agent.state}" for r in results if r not in ended)
        raise TimedOut(f"timed out after {args.timeout:g} s: {', '.join(late)}")
    return min((_EXIT_CODES[r.outcome] for r in ended if r.outcome in _EXIT_CODES), default=0)


def _line(result: WaitResult) -> str:
    agent = result.agent
    word = agent.state if result.outcome is Outcome.REACHED else result.outcome.replace("_", " ")
    about = result.note or (agent.detail if agent.state is not State.IDLE else "")
    if result.outcome is Outcome.NEEDS_INPUT:
        about = ": ".join(filter(None, (agent.reason, about)))
    return plain(f"{agent.name}: {word}" + (f" ({about})" if about else ""))
