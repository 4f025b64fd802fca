"""A simulated agent. It edits files for real, and only pretends to run commands."""

from contextlib import suppress

from veery.agents import simulator
from veery.demo import console, scenarios
from veery.demo.console import Console, Escaped

_BEAT = 0.4


class Actor:
    def __init__(self, arguments: list[str]) -> None:
        self._puppet = simulator()(arguments)
        self._console = Console(self._puppet.queued)

    def live(self) -> None:
        self._console.show("A simulated agent: no model is called.", console.DIM)
        with suppress(EOFError, OSError):
            while (prompt := self._console.prompt()).strip() != "/exit":
                self._turn(prompt)
        self._puppet.leaves()

    def _turn(self, prompt: str) -> None:
        self._console.show(f"\n> {prompt[:2000]}", console.BOLD)
        self._puppet.prompted(prompt)
        try:
            for step, *arguments in scenarios.steps_for(prompt):
                self._console.work("Thinking", _BEAT)
                getattr(self, str(step))(*arguments)
        except Escaped:
            self._console.show("  Interrupted", console.RED)
            self._puppet.interrupted()

    def edit(self, path: str, addition: str) -> None:
        call = self._puppet.edits(path)
        with open(path, "a", encoding="utf-8") as file:
            file.write(addition)
        self._console.show(f"\n● Edit({path})")
        for line in addition.strip("\n").split("\n")[:8]:
            self._console.show(f"  + {line}", console.GREEN)
        self._puppet.finished(call)

    def run(self, command: str, output: str, seconds: float, *, asks: bool = False) -> None:
        call = self._puppet.runs(command, asks=asks)
        self._console.show(f"\n● Bash({command})")
        if asks and self._console.choose(f"Do you want to run {command}?", ["Yes", "No"]):
            raise Escaped
        self._puppet.goes_on(call)
        self._console.work("Running", seconds)
        self._console.show(f"  {output}", console.DIM)
        self._puppet.finished(call)

    def ask_to_run(self, command: str, output: str) -> None:
        self.run(command, output, 2 * _BEAT, asks=True)

    def question(self, question: str, options: list[str]) -> None:
        call = self._puppet.asks(question, options)
        chosen = options[self._console.choose(question, options)]
        self._console.show(f"\n● {question} {chosen}")
        self._puppet.goes_on(call)
        self._puppet.finished(call)

    def delegate(self, kind: str, description: str, seconds: float) -> None:
        call = self._puppet.delegates(kind, description)
        self._console.show(f"\n● {kind}({description})", console.BLUE)
        try:
            self._console.work("Waiting for the subagent", seconds)
        finally:
            self._puppet.finished(call)

    def say(self, text: str) -> None:
        self._console.show(f"\n● {text}")
        self._puppet.says(text)

    def fail(self, text: str) -> None:
        self._console.show(f"\n● {text}", console.RED)
        self._puppet.fails(text)
