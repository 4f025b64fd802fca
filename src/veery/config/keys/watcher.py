"""Settings for the watcher, its marks and its notifications."""

from veery.config.setting import Setting, boolean, positive_number, some_of, string

IDLE_MINUTES = Setting(
    "watcher.idle_minutes", 10.0, positive_number, "How long the watcher outlives the last agent."
)
MARKS = Setting("tmux.marks", True, boolean, "Mark the windows that hold agents.")
RENAME_WINDOWS = Setting(
    "tmux.rename_windows", False, boolean, "Put the mark in the window's name, as `🟢claude`."
)
NOTIFY_CHANNELS: Setting[tuple[str, ...]] = Setting(
    "notify.channels",
    ("desktop", "tmux"),
    some_of("desktop", "tmux", "bell"),
    "How to notify: any of `desktop`, `tmux` and `bell`.",
)
NOTIFY_ON: Setting[tuple[str, ...]] = Setting(
    "notify.on",
    ("blocked", "failed", "done"),
    some_of("blocked", "failed", "done"),
    "What to notify of: any of `blocked`, `failed` and `done`.",
)
NOTIFY_COMMAND = Setting(
    "notify.command", "", string, "A shell command that gets each notification as JSON on stdin."
)
