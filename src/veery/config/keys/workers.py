"""Settings for workers and their worktrees."""

import shlex

from veery.config.setting import Setting, folders, positive_number, string, strings


def command_words(value: object) -> tuple[str, ...]:
    try:
        words = shlex.split(value) if isinstance(value, str) else value
        if isinstance(words, list):
            return tuple(map(string, words))
    except ValueError:
        pass
    raise ValueError('a command, such as "claude --model opus", or a list of its words')


def _folder(value: object) -> str:
    return "".join(folders([string(value)]))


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
WORKTREE_ROOT = Setting(
    "worktree.root",
    "",
    _folder,
    "Where worktrees go, in place of `~/.local/share/veery/worktrees`.",
)
COPY: Setting[tuple[str, ...]] = Setting(
    "worktree.copy",
    (),
    strings,
    "Files, folders and globs to copy into a new worktree, such as `.env`.",
    per_project=True,
)
SETUP = Setting(
    "worktree.setup",
    "",
    string,
    "A shell command to run in a new worktree. One from a project's file needs your approval.",
    per_project=True,
)
SETUP_TIMEOUT = Setting(
    "worktree.setup_timeout_minutes",
    30.0,
    positive_number,
    "How long that command may take.",
    per_project=True,
)
_CACHES = """.venv venv node_modules __pycache__ *.pyc *.egg-info .pytest_cache .mypy_cache
.ruff_cache .hypothesis .tox .nox .gradle .next .turbo .parcel-cache .eslintcache .DS_Store"""
DISPOSABLE: Setting[tuple[str, ...]] = Setting(
    "worktree.disposable",
    tuple(_CACHES.split()),
    strings,
    "Ignored files and folders that `clean` may delete with a worktree, as names or globs.",
    per_project=True,
)
