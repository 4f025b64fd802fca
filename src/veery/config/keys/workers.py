"""Settings for workers."""

import shlex

from veery.config.setting import Setting, positive_number, string


def command_words(value: object) -> tuple[str, ...]:
    try:
        words = shlex.split(value) if isinstance(value, str) else value
        if isinstance(words, list):
            return tuple(map(string, words))
    except ValueError:
        pass
    raise ValueError('a command, such as "claude --model opus", or a list of its words')


AGENT = Setting(
    "spawn.agent", "claude", string, "The agent program that `spawn` starts without a command."
)
COMMAND: Setting[tuple[str, ...]] = Setting(
    "spawn.command", (), command_words, "The command for that, with your own arguments."
)
SESSION = Setting(
    "spawn.session",
    "",
    string,
    'A tmux session for workers, in place of veery\'s own; "current" is the one you are in.',
)
READY_TIMEOUT = Setting(
    "spawn.ready_timeout_seconds", 120.0, positive_number, "How long `--ready-wait` waits."
)
LOG_LIMIT = Setting(
    "spawn.log_limit_mb", 9.0, positive_number, "The most that one worker's log takes on disk."
)
