"""Settings for work that goes on while nobody watches."""

from veery.config.setting import Setting, boolean, positive_number, whole_number

MAX_RUNNING = Setting(
    "spawn.max_running",
    0,
    whole_number(0, 1000),
    "How many workers work at once; the rest wait. 0 sets no bound.",
)
CONTINUE = Setting(
    "limits.continue",
    False,
    boolean,
    "Tell an agent to go on once its usage limit has reset, or after an overloaded server.",
)
RETRY_PAUSE = Setting(
    "limits.retry_seconds",
    15.0,
    positive_number,
    "The pause before the first retry on an overloaded server. Each next is four times as long.",
)
