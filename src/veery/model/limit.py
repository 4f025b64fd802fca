"""A usage limit of a subscription, as an agent has met it."""

from typing import NamedTuple

from veery.model.loose import Json
from veery.model.times import iso


class Limit(NamedTuple):
    """The field `limit` of an agent."""

    kind: str = "usage"  # or the window that is used up, such as `five_hour` or `seven_day`
    resets_at: float | None = None
    continues: bool = False  # the program will go on by itself

    def json(self) -> Json:
        return {**self._asdict(), "resets_at": iso(self.resets_at)}
