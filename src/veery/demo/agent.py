"""A simulated agent. It edits files for real, and only pretends to run commands."""

from contextlib import suppress

from veery.agents import simulator
from veery.demo import console, scenarios
from veery.demo.console import Cancelled, Console

_STEP_S = 0.4


class DemoAgent:
    def __init__(self, arguments: list[str]) -> None:
        self._simulator = simulator()(arguments)
        self._console = Console(self._simulator.queue_prompt)

    def main_loop(self) -> None:
        self._console.show("A simulated agent: no model is called.", console.DIM)
        with suppress(EOFError, OSError):
            while (prompt := self._console.prompt()).strip() != "/exit":
                self._turn(prompt)
        self._simulator.exit()

    def _turn(self, prompt: str) -> None:
        self._console.show(f"\n> {prompt[:2000]}", console.BOLD)
        self._simulator.start_turn(prompt)
        try:
            for step, *arguments in scenarios.steps_for(prompt):
                self._console.work("Thinking", _STEP_S)
                getattr(self, str(step))(*arguments)
        except Cancelled:
            self._console.show("  Interrupted", console.RED)
            self._simulator.interrupt_turn()

    def edit(self, path: str, addition: str) -> None:
        call = self._simulator.call_edit(path)
        with open(path, "a", encoding="utf-8") as file:
            file.write(addition)
        self._console.show(f"\n● Edit({path})")
        for line in addition.strip("\n").split("\n")[:8]:
            self._console.show(f"  + {line}", console.GREEN)
        self._simulator.finish_call(call)

    def run(self, command: str, output: str, duration_s: float, *, asks: bool = False) -> None:
        call = self._simulator.call_bash(command, asks=asks)
        self._console.show(f"\n● Bash({command})")
        if asks and self._console.choose(f"Do you want to run {command}?", ["Yes", "No"]):
            raise Cancelled
        self._simulator.close_dialog(call)
        self._console.work("Running", duration_s)
        self._console.show(f"  {output}", console.DIM)
        self._simulator.finish_call(call)

    def ask_to_run(self, command: str, output: str) -> None:
        self.run(command, output, 2 * _STEP_S, asks=True)

    def question(self, question: str, options: list[str]) -> None:
        call = self._simulator.call_question(question, options)
        chosen = options[self._console.choose(question, options)]
        self._console.show(f"\n● {question} {chosen}")
        self._simulator.close_dialog(call)
        self._simulator.finish_call(call)

    def delegate(self, kind: str, description: str, duration_s: float) -> None:
        call = self._simulator.call_subagent(kind, description)
        self._console.show(f"\n● {kind}({description})", console.BLUE)
        try:
            self._console.work("Waiting for the subagent", duration_s)
        finally:
            self._simulator.finish_call(call)

    def say(self, text: str) -> None:
        self._console.show(f"\n● {text}")
        self._simulator.end_turn(text)

    def fail(self, text: str) -> None:
        self._console.show(f"\n● {text}", console.RED)
        self._simulator.fail_turn(text)
