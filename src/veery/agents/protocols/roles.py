"""One role of every program, the built-in ones and those that the config describes."""

from collections.abc import Iterator, Mapping
from typing import Any

from veery.agents import PROGRAMS, role
from veery.config.keys.fleet import AGENTS
from veery.config.settings import Settings


class Roles(Mapping[str, Any]):
    """A program's module is imported when it is first looked up."""

    def __init__(self, module: str, settings: Settings) -> None:
        self._module = module
        self._described: dict[str, Any] = {}
        if settings.get(AGENTS):
            from veery.agents.generic.description import descriptions

            make = role("generic", module)
            self._described = {name: make(each) for name, each in descriptions(settings).items()}

    def __getitem__(self, program: str) -> Any:
        return role(program, self._module) if program in PROGRAMS else self._described[program]

    def __iter__(self) -> Iterator[str]:
        return iter((*PROGRAMS, *self._described))

    def __len__(self) -> int:
        return len(PROGRAMS) + len(self._described)
