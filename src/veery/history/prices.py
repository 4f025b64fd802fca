"""What a request costs: by the config, or else by the table that `genai-prices` ships.

That library takes half a second to load, so the rates of the models in use are kept in the index.
"""

import json
import math
import sqlite3
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from veery.config.keys.usage import Model
from veery.system import files

# Each with the one that stands in where a model has no rate for it.
_KINDS = {
    "input": "input",
    "output": "output",
    "cache_read": "input",
    "cache_write": "input",
    "cache_write_1h": "cache_write",
}


class Rates(NamedTuple):
    window: int = 0  # of the model's context
    # Each has a time and a prompt's size above which it holds, and then the dollars for a million
    # tokens of each of the `_KINDS`. The first that holds counts.
    steps: tuple[list[float], ...] = ()


class Prices:
    def __init__(self, database: sqlite3.Connection, models: Mapping[str, Model]) -> None:
        """If the config or the library has changed, all requests get new estimates."""
        self._database, self._models = database, models
        library = find_spec("genai_prices")
        self._source = f"{files.stamp((library and library.origin) or '')} {models!a}"
        self.rates = cache(self._rates)
        if database.execute("delete from prices where source != ?", [self._source]).rowcount:
            for model, speed in database.execute("select distinct model, speed from requests"):
                self.rates(model, speed)
            database.create_function("estimate", 8, self.estimate)
            counts = "input, output, cache_read, cache_write, hour_write"
            database.execute(f"update requests set estimate = estimate(at, model, {counts}, speed)")

    def estimate(
        self, at: float, model: str, new: int, out: int, read: int, put: int, hour: int, speed: str
    ) -> float | None:
        """The arguments are fields of a `Request`. None if the model has no price."""
        steps = self.rates(model, speed).steps
        for since, above, of_new, of_out, of_read, of_put, of_hour in steps:
            if at >= since and new + read + put > above:
                cached = read * of_read + (put - hour) * of_put + hour * of_hour
                return (new * of_new + out * of_out + cached) / 1e6
        return None

    def _rates(self, model: str, speed: str) -> Rates:
        query = "select rates from prices where model = ? and speed = ?"
        if row := self._database.execute(query, [model, speed]).fetchone():
            return Rates(*json.loads(row[0]))
        own = self._models.get(model.lower(), Model())
        found = _from_library(model, speed) if None in (own.input, own.context_window) else Rates()
        steps = found.steps if own.input is None else ([-math.inf, -1, *_filled(own._asdict())],)
        found = Rates(int(own.context_window or found.window), steps)
        row = model, speed, self._source, json.dumps(found)
        self._database.execute("insert into prices values (?, ?, ?, ?)", row)
        return found


def _filled(given: Mapping[str, Any]) -> list[float]:
    rates: dict[str, float] = {}
    for kind, other in _KINDS.items():
        rates[kind] = rates.get(other, 0) if given.get(kind) is None else float(given[kind])
    return list(rates.values())


def _from_library(model: str, speed: str) -> Rates:
    from datetime import UTC, date, datetime

    if (found := _find(model)) is None:
        return Rates()
    dated = (found.prices if isinstance(found.prices, list) else []) + (found.price_variants or [])
    days = {getattr(each.constraint, "start_date", date.min) for each in dated} | {date.min}
    steps = []
    for day in sorted(days, reverse=True):
        start = datetime(day.year, day.month, day.day, tzinfo=UTC)
        listed = found.get_prices(start, {"speed": speed} if speed else None)
        rates = {kind: getattr(listed, f"{kind}_mtok") for kind in _KINDS}
        sizes = {tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())}
        for above in sorted({-1, *sizes}, reverse=True) if rates["input"] is not None else ():
            tiered = {kind: _at_size(rate, above) for kind, rate in rates.items()}
            steps.append([start.timestamp(), above, *_filled(tiered)])
    return Rates(found.context_window or 0, tuple(steps))


def _find(model: str) -> Any:
    from genai_prices.data_snapshot import get_snapshot

    for provider in (None, "aws"):  # whose names have a region and a version
        try:
            return get_snapshot().find_provider_model(model, None, provider, None)[1]
        except LookupError:
            continue
    return None


def _at_size(rate: Any, size: int) -> Any:
    reached = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= size]
    return reached[-1] if reached else getattr(rate, "base", rate)
