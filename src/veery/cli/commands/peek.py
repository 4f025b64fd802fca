"""Show an agent's last prompt and reply, and all that it asks.

examples:
  veery peek shop-25
  veery peek shop-25 --screen    its pane, as it is now
"""

import argparse

from veery.cli.console import styled
from veery.cli.options import add_json, add_target, parse_count, report
from veery.model.codec import to_json
from veery.model.errors import VeeryError
from veery.model.text import plain
from veery.operations.peek import peek, peek_conversation, peek_screen
from veery.operations.targets import find_agent


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--screen", action="store_true", help="its pane instead")
    instead("--messages", metavar="N", type=parse_count, help="its last N messages instead")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    agent = find_agent(args.target)
    if args.messages is not None:
        found = peek_conversation(agent, args.messages)
        told = "\n\n".join(f"{role}\n{text}" for role, text, _ in found.messages)
        report(args, agent, told, **to_json(found))
    elif args.json:
        report(args, agent, "", **to_json(peek_screen(agent) if args.screen else peek(agent)))
    elif args.screen:
        if (screen := peek_screen(agent).screen) is None:
            raise VeeryError(f"{agent.name} is in no tmux pane")
        print(plain(screen))
    else:
        prompt, reply, dialog = peek(agent)
        parts = {"prompt": prompt, "reply": reply, "asks": dialog and dialog.numbered()}
        shown = [f"{styled(label, 'bold')}\n{text}" for label, text in parts.items() if text]
        print("\n\n".join(shown) or f"{agent.name} has had no conversation that veery can read.")
