"""Wait until agents stop working, and say how they did.

Exit 0: done. 4: it needs input, or a higher budget. 1: failed or gone. 124: timed out. With
several targets, a failure counts before a need for input. A plain program works until it exits.
It waits through all that is queued for an agent: its start, its follow-ups and its landing.

examples:
  veery send tax "Add a test" && veery wait tax && veery reply tax
  veery wait tax --turn 5f0c2a1e      for the prompt to which `send --json` gave this id
  veery wait tax docs --any --timeout 600
  veery wait tax --for idle           go on waiting while it is at a dialog
"""

import argparse
import time

from veery.cli.console import fail, print_json
from veery.cli.options import add_json, add_tag, parse_seconds, parse_state, require_targets
from veery.model.agent import Fleet
from veery.model.errors import TimedOut
from veery.model.loose import Json
from veery.model.states import Reason, State
from veery.model.text import plain
from veery.model.wire import agent_json
from veery.model.wording import detail_text, relative_detail
from veery.operations.targets import refresh_agent
from veery.operations.wait import Outcome, WaitResult, find_awaited, wait
from veery.overview.fleet import with_features


def _state(word: str) -> State | Reason:
    return Reason(word) if word in list(Reason) else parse_state(word)


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", metavar="TARGET", nargs="*", help="a name, an id or its start, or a pane id")
    add("--for", dest="until", metavar="STATE", type=_state, help="this state, or this reason")
    add("--turn", metavar="ID", help="for this prompt, and not for the latest")
    add("--any", action="store_true", help="return with the first of them")
    add("--through-limits", action="store_true", help="wait on at a usage limit")
    add_tag(parser)
    add("--timeout", metavar="SEC", type=parse_seconds, help="give up after this long")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    require_targets(args.targets, args)
    agents = find_awaited(args.targets, args.tag, args.warn)
    results = wait(
        agents,
        until=args.until,
        any_one=args.any,
        timeout_s=args.timeout,
        turn=args.turn,
        through_limits=args.through_limits,
    )
    ended, fields = [r for r in results if r.outcome is not Outcome.PENDING], None
    if args.json:
        shown = ended if args.any and ended else results
        fields = {"agents": [_json(result) for result in shown]}
    else:
        print(*map(_line, ended), sep="\n", end="\n" * bool(ended))
    if not ended or (len(ended) < len(results) and not args.any):
        late = (f"{r.agent.name} is {r.agent.state}" for r in results if r not in ended)
        return fail(TimedOut(f"timed out after {args.timeout:g} s: {', '.join(late)}"), fields)
    if errors := [error for result in ended if (error := result.error())]:
        return fail(min(errors, key=lambda error: error.exit_code), fields, quiet=True)
    if fields:
        print_json(fields)
    return 0


def _json(result: WaitResult) -> Json:
    agent = result.agent
    agent = agent if agent.has_ended else agent._replace(tmux=refresh_agent(agent).tmux)
    agent = with_features(Fleet((agent,), (), (), time.time())).agents[0]
    turn = {"turn": result.turn and result.turn.id, "turn_state": result.turn and result.turn.state}
    return {**agent_json(agent), "outcome": result.outcome, "note": result.note or None, **turn}


def _line(result: WaitResult) -> str:
    agent = result.agent
    word = agent.state if result.outcome is Outcome.REACHED else result.outcome.replace("_", " ")
    about = result.note or (relative_detail(agent) if agent.state is not State.IDLE else "")
    if result.outcome is Outcome.GONE and agent.worker and agent.worker.lost:
        about = detail_text(agent, time.time())
    if result.outcome is Outcome.NEEDS_INPUT:
        about = ": ".join(filter(None, (agent.reason, about)))
    return plain(f"{agent.name}: {word}" + (f" ({about})" if about else ""))
