"""Print the script that completes commands, options and agents' names in your shell.

examples:
  eval "$(veery completion bash)"      in ~/.bashrc
  eval "$(veery completion zsh)"       in ~/.zshrc, after compinit
  veery completion fish | source       in ~/.config/fish/config.fish
"""

import argparse

from veery.cli.completing import SCRIPTS


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SCRIPTS)


def run(args: argparse.Namespace) -> int:
    print(SCRIPTS[args.shell])
    return 0
