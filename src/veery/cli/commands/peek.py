"""Show an agent's last prompt and reply, and the whole of what it asks.

examples:
  veery peek shop-25
  veery peek shop-25 --screen    its pane, as it is now
"""

import argparse

from veery.cli.options import add_json, add_target
from veery.cli.output import print_json, styled
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import resolve
from veery.model.errors import VeeryError
from veery.model.text import plain
from veery.operations import peek


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--screen", action="store_true", help="its pane instead")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    agent = resolve(scan_fleet(), args.target)
    found = peek.screen(agent) if args.screen else peek.conversation(agent)
    if args.json:
        print_json({"version": 1, "id": agent.id, "name": agent.name, **found})
    elif args.screen:
        if found["screen"] is None:
            raise VeeryError(f"{agent.name} is in no tmux pane")
        print(plain(found["screen"]))
    else:
        dialog = found["dialog"] or {"text": "", "options": []}
        options = [f"  {number}. {text}" for number, text in enumerate(dialog["options"], 1)]
        parts = {"prompt": found["prompt"], "reply": found["reply"]}
        parts["asks"] = "\n".join([dialog["text"], *options])
        told = [f"{styled(label, 'bold')}\n{text}" for label, text in parts.items() if text]
        print("\n\n".join(told) or f"{agent.name} has had no conversation that veery can read.")
    return 0
