"""Silence the notifications of one agent, or of all.

examples:
  veery mute shop-25
  veery mute          every agent, new ones too
  veery mute --off    hear from all of them again
"""

import argparse

from veery.operations.notes import mute


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", nargs="?", help="the agent (default: all)")
    parser.add_argument("--off", action="store_true", help="notify again")


def run(args: argparse.Namespace) -> None:
    name, muted = mute(args.target, off=args.off)
    if not args.off:
        print(f"{name or 'Every agent'} is muted, until `veery mute --off`.")
    elif muted:
        print("Every agent is still muted. `veery mute --off`, with no target, ends that.")
    else:
        print(f"{name or 'Every agent'} notifies again.")
