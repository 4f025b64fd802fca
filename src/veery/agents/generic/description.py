"""A table under `[agents]` in the config."""

import re
from typing import NamedTuple

from veery.agents import PROGRAMS
from veery.config.keys.fleet import AGENTS
from veery.config.keys.workers import command_words
from veery.config.setting import mapping, string
from veery.config.settings import Settings
from veery.model.loose import Json
from veery.model.states import State

STATES = (State.WAITING, State.RUNNING, State.ERROR, State.IDLE)  # the first that matches wins
_PLACES = ("title", "screen")
_KEYS = ("process", "start", "resume", *_PLACES)


class Sign(NamedTuple):
    state: State
    place: str
    pattern: re.Pattern[str]


class Description(NamedTuple):
    name: str
    process: str
    start: tuple[str, ...]
    resume: tuple[str, ...]
    signs: tuple[Sign, ...]


def descriptions(settings: Settings) -> dict[str, Description]:
    """The programs in the config. One with a mistake is left out, with a warning."""
    tables, source = settings.explain(AGENTS)
    found = {}
    for name, table in tables.items():
        try:
            found[name] = _parse(name, table)
        except ValueError as error:
            warning = f"{source}: agents.{name}{error}; it is not used"
            if warning not in settings.warnings:
                settings.warnings.append(warning)
    return found


def _parse(name: str, given: object) -> Description:
    if name.lower() in PROGRAMS:
        raise ValueError(" is built in")
    table = _table(given, "", _KEYS)
    values: Json = {}
    for key, parse in (("process", string), ("start", command_words), ("resume", command_words)):
        try:
            values[key] = parse(table.get(key, ""))
        except ValueError as error:
            raise ValueError(f".{key} must be {error}") from None
    process = values["process"].strip() or name
    places = {place: _table(table.get(place, {}), f".{place}", STATES) for place in _PLACES}
    signs = tuple(
        Sign(state, place, _pattern(patterns[state], f".{place}.{state}"))
        for state in STATES
        for place, patterns in places.items()
        if state in patterns
    )
    return Description(name, process, values["start"] or (process,), values["resume"], signs)


def _table(given: object, where: str, keys: tuple[str, ...]) -> Json:
    try:
        table = mapping(given)
    except ValueError as error:
        raise ValueError(f"{where} must be {error}") from None
    if unknown := next((key for key in table if key not in keys), None):
        raise ValueError(f"{where} has the key {unknown!r}, and takes only {', '.join(keys)}")
    return table


def _pattern(given: object, where: str) -> re.Pattern[str]:
    try:
        return re.compile(string(given), re.MULTILINE)
    except (ValueError, re.error) as error:
        raise ValueError(f"{where} must be a regular expression ({error})") from None
