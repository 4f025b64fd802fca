"""Settings for other machines."""

from veery.config.setting import Setting, string, strings

HOSTS: Setting[tuple[str, ...]] = Setting(
    "hosts", (), strings, "Other machines to show, named as you name them to `ssh`."
)
REMOTE_COMMAND = Setting(
    "remote_command", "veery", string, "How veery is run on them. `~/.local/bin` is searched too."
)
