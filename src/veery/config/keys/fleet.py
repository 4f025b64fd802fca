"""Settings for finding and judging agents."""

from veery.config.setting import (
    Setting,
    boolean,
    folders,
    mapping,
    positive_number,
    string,
    strings,
)
from veery.model.loose import Json

STALE_AFTER = Setting(
    "stale_after_minutes",
    15.0,
    positive_number,
    "When a state that cannot be checked against a process becomes unknown.",
)
ACTIVE_WITHIN = Setting(
    "active_within_minutes",
    10.0,
    positive_number,
    'How lately a file must have changed for a project to be "probably working".',
)
PROJECT_DIRS: Setting[tuple[str, ...]] = Setting(
    "project_dirs", (), folders, "Folders that hold your repositories."
)
CLAUDE_CONFIG_DIRS: Setting[tuple[str, ...]] = Setting(
    "claude.config_dirs",
    (),
    folders,
    "Claude Code config folders to read and set up, besides `$CLAUDE_CONFIG_DIR` or `~/.claude`.",
)
AGENTS: Setting[Json] = Setting(
    "agents", {}, mapping, "Other agent programs, each described in a table `[agents.NAME]`."
)
TMUX_SOCKET = Setting(
    "tmux.socket", "", string, "The tmux server for workers, as a name for `tmux -L` or a path."
)
TMUX_SOCKETS: Setting[tuple[str, ...]] = Setting(
    "tmux.sockets", (), strings, "More tmux servers to look for agents in, as names or paths."
)
DEBUG = Setting("debug", False, boolean, "Log each hook event to `logs/hooks.log`.")
