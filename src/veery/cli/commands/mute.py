"""Silence the notifications of one agent, or of all.

examples:
  veery mute shop-25
  veery mute          every agent, new ones too
  veery mute --off    hear from all of them again
"""

import argparse

from veery.cli.output import tell
from veery.config.settings import Settings
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import resolve
from veery.remote import ssh
from veery.store import muted


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", nargs="?", help="the agent (default: all)")
    parser.add_argument("--off", action="store_true", help="notify again")


def run(args: argparse.Namespace) -> int:
    if args.target is None:
        key, who = muted.EVERYONE, "Every agent"
    elif ssh.split(args.target, Settings.load()):
        key = who = args.target
    else:
        agent = resolve(scan_fleet(), args.target)
        key, who = agent.id, agent.name
    muted.change(key, muted=not args.off)
    if not args.off:
        print(f"{who} is muted, until `veery mute --off`.")
    elif muted.EVERYONE in muted.load(tell):
        print("Every agent is still muted. `veery mute --off`, with no target, ends that.")
    else:
        print(f"{who} notifies again.")
    return 0
