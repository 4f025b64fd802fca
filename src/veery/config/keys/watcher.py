"""Settings for the watcher, its marks and its notifications."""

from veery.config.setting import Secret, Setting, boolean, positive_number, seconds, some_of, string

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
    some_of("desktop", "tmux", "bell", "ntfy", "webhook"),
    "How to notify: any of `desktop`, `tmux`, `bell`, `ntfy` and `webhook`.",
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
NTFY_URL = Setting("notify.ntfy_url", Secret(), Secret, "The address of your ntfy topic.")
NTFY_TOKEN = Setting("notify.ntfy_token", Secret(), Secret, "An access token for ntfy.")
WEBHOOK_URL = Setting(
    "notify.webhook_url", Secret(), Secret, "The address of a Slack or Discord webhook."
)
POST_URLS = {"ntfy": NTFY_URL, "webhook": WEBHOOK_URL}  # by channel
POST_DETAIL = Setting(
    "notify.post_detail",
    False,
    boolean,
    "Also post the project and the detail, such as a command or a prompt, to `ntfy` and `webhook`.",
)
AWAY_AFTER = Setting(
    "notify.away_after",
    0.0,
    seconds,
    'How long a wait goes unanswered before it is posted: seconds, or as `"5m"`.',
)
