"""Settings for tokens, prices and budgets."""

from typing import NamedTuple

from veery.config.setting import Setting, mapping, whole_number
from veery.model import loose

_MODELS = (
    "a table for each model, with `input` and `output` in dollars for a million tokens, "
    "and if you like `cache_read`, `cache_write` and `context_window`"
)


class Model(NamedTuple):
    input: float | None = None
    output: float | None = None
    cache_read: float | None = None
    cache_write: float | None = None
    context_window: float | None = None


def dollars(value: object) -> float:
    try:
        if 0 <= (amount := float(str(value).strip().removeprefix("$"))) < 1e9:
            return amount
    except ValueError:
        pass
    raise ValueError("an amount of dollars, such as 20 or 2.50")


def _model(given: object) -> Model:
    fields = given if isinstance(given, dict) else {}
    numbers = [loose.number(fields, key) for key in fields if key in Model._fields]
    is_priced = {"input", "output"} <= fields.keys() or fields.keys() == {"context_window"}
    if not is_priced or sum(each is not None and each >= 0 for each in numbers) < len(fields):
        raise ValueError(_MODELS)
    return Model(**fields)


def _models(value: object) -> dict[str, Model]:
    return {name.strip().lower(): _model(each) for name, each in mapping(value).items()}


DAILY_BUDGET = Setting(
    "usage.daily_budget",
    0.0,
    dollars,
    "The dollars that all agents may cost in a day; then the queue waits. 0 sets no bound.",
)
CONTEXT_WARNING = Setting(
    "usage.context_percent", 80, whole_number(1, 100), "From when a context is nearly full."
)
MODELS: Setting[dict[str, Model]] = Setting(
    "usage.models", {}, _models, 'Prices of models, each in a table `[usage.models."NAME"]`.'
)
