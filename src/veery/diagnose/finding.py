"""What a check is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.install.request import Program, find_programs
from veery.model.agent import Fleet
from veery.overview.fleet import scan_overview
from veery.system import checkout, paths


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"  # worth knowing, and no reason to exit 1
    BROKEN = "broken"


class Finding(NamedTuple):
    status: Status
    message: str
    fix: str = ""  # whatever is broken has one
    details: Sequence[str] = ()  # lines for people
    data: Mapping[str, Any] = MappingProxyType({})  # the same for scripts


class Subject:
    """The machine under examination. Each fact is read when a check first needs it."""

    def __init__(self) -> None:
        self.settings = Settings.load()
        folder = paths.current_folder()
        self.project = checkout.locate(folder).worktree if folder else None

    @cached_property
    def programs(self) -> dict[str, Program]:
        return find_programs(self.settings)

    @cached_property
    def _scan(self) -> tuple[Fleet, ScanContext]:
        return scan_overview(self.settings)

    @property
    def fleet(self) -> Fleet:
        return self._scan[0]

    @property
    def context(self) -> ScanContext:
        return self._scan[1]
