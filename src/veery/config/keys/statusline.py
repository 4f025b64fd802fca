"""Settings for the status line."""

from veery.config.setting import Setting, one_of, positive_number, some_of

_ALL = (
    *("model", "project", "branch", "changes", "phase", "activity", "supervisor"),
    *("context", "cost", "limit", "fleet", "wrapped"),
)
SEGMENTS: Setting[tuple[str, ...]] = Setting(
    "statusline.segments", _ALL, some_of(*_ALL), "What the status line shows, in order.", True
)
STYLE = Setting(
    "statusline.style", "emoji", one_of("emoji", "ascii"), "`emoji`, or plain `ascii`.", True
)
LIMIT_FROM = Setting(
    "statusline.limit_percent", 80.0, positive_number, "From what use on a usage limit shows."
)
