"""Claude Code's command line."""

import os
import re
from collections.abc import Iterator, Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NO_INPUT_BOX = _words("-p --print -h --help -v --version --bg --background")
_SUBCOMMANDS = _words(
    "auth auto-mode config doctor gateway import install kill logs mcp plugin plugins purge "
    "respawn rm setup-token stop ultrareview update upgrade"
)
_SWITCHES = _NO_INPUT_BOX | _words(
    "-c --continue --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader "
    "--bare --brief --chrome --dangerously-skip-permissions --disable-slash-commands "
    "--exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --ide "
    "--include-hook-events --include-partial-messages --no-chrome --no-session-persistence "
    "--replay-user-messages --restricted --safe-mode --strict-mcp-config --tmux --verbose"
)
_LISTS = _words(
    "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools "
    "--file --mcp-config --tools"
)
_CHOOSE_A_CONVERSATION = _words(
    "-c --continue -r --resume --session-id --fork-session --from-pr --teleport"
)


_RUNNERS = _words("env nice npx bunx pnpx caffeinate")


def _names_it(word: str) -> bool:
    return bool(re.fullmatch(r"claude(-code(@\S+)?)?", os.path.basename(word))) and "=" not in word


def starts(command: Sequence[str]) -> bool:
    through_another = os.path.basename(command[0]) in _RUNNERS
    return any(map(_names_it, command if through_another else command[:1]))


def _split(command: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The words that start it, and its arguments. An unknown wrapper is taken to pass them on."""
    end = next((number for number, word in enumerate(command) if _names_it(word)), 0) + 1
    return command[:end], command[end:]


def _groups(arguments: Sequence[str]) -> Iterator[list[str]]:
    """Each option with its values, and each other word alone. An unknown option takes one value."""
    rest = list(arguments)
    while rest and rest[0] != "--":
        group = [rest.pop(0)]
        if group[0].startswith("-") and group[0] not in _SWITCHES and "=" not in group[0]:
            while rest and not rest[0].startswith("--") and (len(group) == 1 or group[0] in _LISTS):
                if rest[0].startswith("-") and len(rest[0]) == 2:
                    break
                group.append(rest.pop(0))
        yield group


def is_interactive(command: Sequence[str]) -> bool:
    heads = [group[0] for group in _groups(_split(command)[1])]
    first_word = next((head for head in heads if not head.startswith("-")), "")
    return not _NO_INPUT_BOX.intersection(heads) and first_word not in _SUBCOMMANDS


def resuming(command: Sequence[str], session_id: str) -> list[str]:
    """At the input box, a prompt among the arguments is left out: it has been asked already."""
    keep_prompt = not is_interactive(command)
    start, given = _split(command)
    kept = [
        word
        for group in _groups(given)
        if group[0].partition("=")[0] not in _CHOOSE_A_CONVERSATION
        if keep_prompt or group[0].startswith("-")
        for word in group
    ]
    after = given[given.index("--") :] if keep_prompt and "--" in given else ()
    return [*start, "--resume", session_id, *kept, *after]
