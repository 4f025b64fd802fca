"""Print the script that completes commands, options and agents' names in your shell.

examples:
  eval "$(veery completion bash)"      in ~/.bashrc
  eval "$(veery completion zsh)"       in ~/.zshrc, after compinit
  veery completion fish | source       in ~/.config/fish/config.fish
"""

import argparse
from collections.abc import Sequence

from veery.cli import parser
from veery.model.states import State

_NAMED = ("target", "targets", "names")

SCRIPTS = {
    "bash": """_veery() {
    local line=${COMP_LINE:0:COMP_POINT} words found
    read -ra words <<<"$line"
    [[ $line == *' ' ]] && words+=('')
    COMPREPLY=()
    while IFS= read -r found; do
        COMPREPLY+=("$(printf %q "$found")")
    done < <(veery _complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _veery veery""",
    "zsh": """#compdef veery
_veery() {
    local -a found=(${(f)"$(veery _complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _veery ]]; then _veery "$@"; else compdef _veery veery; fi""",
    "fish": """function __veery_complete
    set -l word (commandline -ct)
    veery _complete (commandline -opc)[2..] "$word" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$word"
end
complete -c veery -f -a '(__veery_complete)'""",
}


def candidates(words: Sequence[str]) -> list[str]:
    """The words that could come next after `veery WORDS`. An empty list means file names."""
    *before, typed = words or [""]
    if not before:
        found = parser.command_names()
    elif before[0] in parser.command_names() and "--" not in before:
        actions = parser.parser_for(before[0], parser.load(before[0]))._actions
        found = _for_command(actions, before[1:], typed)
    else:
        found = []
    return [word for word in dict.fromkeys(found) if word.startswith(typed)]


def _for_command(actions: Sequence[argparse.Action], before: list[str], typed: str) -> list[str]:
    options = {flag: action for action in actions for flag in action.option_strings}
    if typed.startswith("-"):
        return [flag for flag in options if flag.startswith("--")]
    awaited, given = None, 0
    for word in before:
        if awaited:
            awaited = None
        elif word in options:
            awaited = options[word] if options[word].nargs != 0 else None
        elif not word.startswith("--"):
            given += 1
    positionals = [action for action in actions if not action.option_strings]
    many = [action for action in positionals[-1:] if action.nargs in ("*", "+")]
    wanted = awaited or next(iter(positionals[given:] + many), None)
    return _values(wanted) if wanted else []


def _values(action: argparse.Action) -> list[str]:
    if action.choices:
        return list(map(str, action.choices))
    if action.dest == "state" or action.metavar == "STATE":
        return list(State)
    if action.dest == "choice":
        return ["allow", "deny"]
    if action.dest not in (*_NAMED, "tag"):
        return []
    from veery.operations.ls import list_agents

    agents = list_agents().fleet.agents
    if action.dest == "tag":
        return [tag for agent in agents for tag in agent.tags]
    return [agent.name for agent in agents if agent.worker or action.dest != "names"]


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SCRIPTS)


def run(args: argparse.Namespace) -> None:
    print(SCRIPTS[args.shell])
