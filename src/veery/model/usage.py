"""Tokens, their cost, and what is left of budgets and subscriptions."""

from typing import NamedTuple

from veery.model.loose import Json
from veery.model.times import iso

NEARLY_SPENT = 0.8  # of a budget or a subscription's window
STOPPED_AT_BUDGET = "it was stopped at its budget"
ESTIMATES = "Costs are estimates at API prices, and not what a subscriber pays."


class Totals(NamedTuple):
    """The sums of some requests. Input is without the cache's tokens, and output with reasoning."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0  # without the models that have no price; None if that is all
    unpriced_models: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        return sum(self[:4])

    def json(self) -> Json:
        return _json(self)


class Usage(NamedTuple):
    """The field `usage` of an agent."""

    model: str | None = None
    input_tokens: int = 0  # this and the next five are its `Totals`
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0
    unpriced_models: tuple[str, ...] = ()
    context_percent: float | None = None
    context_nearly_full: bool = False
    counting: bool = False  # some of its log has not been read yet

    @property
    def totals(self) -> Totals:
        return Totals(*self[1:7])

    def json(self) -> Json:
        return _json(self)


def _json(sums: Totals | Usage) -> Json:
    return dict(zip(sums._fields, sums, strict=True), unpriced_models=[*sums.unpriced_models])


class Quota(NamedTuple):
    """One window of a subscription."""

    kind: str  # such as `five_hour` or `seven_day`
    used_percent: float
    resets_at: float
    agent: str = ""  # the program
    config_dir: str = ""  # which tells its accounts apart

    def json(self) -> Json:
        return {**self._asdict(), "resets_at": iso(self.resets_at)}


class DailyBudget(NamedTuple):
    budget_usd: float
    spent_usd: float  # by all programs since midnight
    resets_at: float
    counting: bool = False

    def json(self) -> Json:
        return {**self._asdict(), "resets_at": iso(self.resets_at)}
