"""Describes a program: its command line, its hook events and its folder."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from veery.model.events import Kind
from veery.model.process import Process

if TYPE_CHECKING:
    from veery.system.processes import Processes

_RUNNERS = ("env", "nice", "npx", "bunx", "pnpx", "caffeinate")
_NO_RUN = ("-h", "--help", "--version")

Variables = Callable[[str], str | None]  # looks up a variable of an environment


class Syntax(NamedTuple):
    """A program's command line. Each list has options or subcommands, parted by spaces."""

    names: str  # a pattern for the end of the path of its executable, script or package
    switches: str = ""  # any other option takes a value
    lists: str = ""  # options that take any number of values
    no_agent: str = ""
    headless: str = ""

    def is_named(self, word: str) -> bool:
        return "=" not in word and bool(re.search(rf"(^|/)({self.names})(@[^/]+)?$", word))

    def arguments(self, process: Process, processes: "Processes") -> list[str] | None:
        """The arguments after the program's name, or None if the process is another program."""
        position = processes.script_at(process)
        argv = processes.argv(process.pid)
        named = self.is_named(argv[position or 0]) or self.is_named(process.name)
        return argv[(position or 0) + 1 :] if named else None

    def is_agent(self, process: Process, processes: "Processes") -> bool:
        words = self.arguments(process, processes)
        return words is not None and not self.has(words, *self.no_agent.split(), *_NO_RUN)

    def is_headless(self, words: Sequence[str]) -> bool:
        return self.has(words, *self.headless.split())

    def groups(self, words: Sequence[str]) -> list[list[str]]:
        """Each option with its values, and each other word alone."""
        switches, lists = {*self.switches.split(), *_NO_RUN}, self.lists.split()
        groups: list[list[str]] = []
        wants_value = False
        for number, word in enumerate(words):
            if word == "--":
                return [*groups, list(words[number:])]
            if wants_value and not re.match(r"--|-.\Z", word):  # `- be brief` is a value
                groups[-1].append(word)
                wants_value = groups[-1][0] in lists
            else:
                groups.append([word])
                wants_value = word.startswith("-") and "=" not in word and word not in switches
        return groups

    def plain_words(self, words: Sequence[str]) -> list[str]:
        return [group[0] for group in self.groups(words) if not group[0].startswith("-")]

    def has(self, words: Sequence[str], *wanted: str) -> bool:
        """Whether one of `wanted` is the subcommand, or among the options."""
        options = [g[0].partition("=")[0] for g in self.groups(words) if g[0].startswith("-")]
        return not set(wanted).isdisjoint([*options, *self.plain_words(words)[:1]])

    def value(self, words: Sequence[str], *options: str) -> str:
        for first, *rest in self.groups(words):
            option, _, joined = first.partition("=")
            if option in options:
                return joined or "".join(rest)
        return ""

    def options(self, words: Sequence[str], without: str) -> list[str]:
        """The options alone, but for those named."""
        dropped = {*without.split(), "--"}
        given = (group for group in self.groups(words) if group[0].startswith("-"))
        return [w for group in given if group[0].partition("=")[0] not in dropped for w in group]

    def starts(self, command: Sequence[str]) -> bool:
        through_another = os.path.basename(command[0]) in _RUNNERS
        return any(map(self.is_named, command if through_another else command[:1]))

    def split(self, command: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
        """The words that start it, and its arguments. An unknown wrapper passes them on."""
        end = next((number for number, word in enumerate(command) if self.is_named(word)), 0) + 1
        return command[:end], command[end:]

    def is_interactive(self, command: Sequence[str]) -> bool:
        words = self.split(command)[1]
        return not self.has(words, *self.no_agent.split(), *self.headless.split(), *_NO_RUN)


class Program(NamedTuple):
    """The facts about a program that its reader, driver and installer share."""

    name: str
    syntax: Syntax
    events: Mapping[str, Kind]  # by the program's own name for each hook event
    variables: tuple[str, ...]  # those that say where it keeps its files
    session_markers: str  # see `Starter`; parted by spaces
    data_folder: Callable[[Variables], str]  # where it keeps its conversations
