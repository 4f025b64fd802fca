"""A simulated agent. It edits files for real, and only pretends to run commands other than git."""

import difflib
from contextlib import suppress

from veery.agents import simulator
from veery.demo import console, responses, worktree
from veery.demo.console import Cancelled, Console

_STEP_S = 0.3
_DIFF_STYLES = {"+": console.GREEN, "-": console.RED}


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
            for step, *arguments in responses.steps_for(prompt):
                self._console.work("Thinking", _STEP_S)
                getattr(self, str(step))(*arguments)
        except Cancelled:
            self._console.show("  Interrupted", console.RED)
            self._simulator.interrupt_turn()

    def _ask_permission(self, question: str, refusal: str = "No") -> None:
        self._simulator.ask_permission()
        if self._console.choose(question, ["Yes", refusal]) == refusal:
            raise Cancelled

    def _show_change(self, heading: str, old: str, new: str) -> None:
        self._console.show(f"\n● {heading}")
        diff = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0)
        for line in [line for line in list(diff)[2:] if line[0] in _DIFF_STYLES][:12]:
            self._console.show(f"  {line[0]} {line[1:]}", _DIFF_STYLES[line[0]])

    def _finish(self, call: str, output: str) -> None:
        self._console.show("\n".join(f"  {line}" for line in output.split("\n")), console.DIM)
        self._simulator.finish_call(call, output)

    def read(self, path: str) -> None:
        self._console.show(f"\n● Read({path})")
        self._simulator.finish_call(self._simulator.call_read(path), worktree.text_of(path))

    def write(self, path: str, text: str) -> None:
        call = self._simulator.call_write(path, text)
        self._show_change(f"Write({path})", worktree.text_of(path), text)
        self._simulator.finish_call(call, worktree.write(path, text))

    def edit(self, path: str, old: str, new: str, *, asks: bool = False) -> None:
        call = self._simulator.call_edit(path, old, new)
        self._show_change(f"Edit({path})", old, new)
        if asks:
            self._ask_permission(f"Do you want to make this edit to {path}?")
        self._simulator.start_call(call)
        self._simulator.finish_call(call, worktree.replace(path, old, new))

    def ask_to_edit(self, path: str, old: str, new: str) -> None:
        self.edit(path, old, new, asks=True)

    def run(self, command: str, output: str, duration_s: float, *, asks: bool = False) -> None:
        call = self._simulator.call_bash(command)
        self._console.show(f"\n● Bash({command})")
        if asks:
            self._ask_permission(f"Do you want to run {command}?")
        self._simulator.start_call(call)
        self._console.work("Running", duration_s)
        self._finish(call, output)

    def ask_to_run(self, command: str, output: str) -> None:
        self.run(command, output, 2 * _STEP_S, asks=True)

    def catch_up(self, verb: str, base: str) -> None:
        self.run(f"git {verb} {base}", worktree.catch_up(verb, base), 0)

    def question(self, question: str, options: dict[str, str]) -> None:
        """`options` has the description of each."""
        call = self._simulator.call_question(question, options)
        chosen = self._console.choose(question, list(options), options)
        self._console.show(f"\n● {question}")
        self._simulator.start_call(call)
        self._finish(call, chosen)

    def plan(self, text: str) -> None:
        call = self._simulator.call_plan(text)
        self._console.show(f"\n● Here is the plan:\n\n{text}")
        self._ask_permission("Would you like to proceed?", "No, keep planning")
        self._simulator.start_call(call)
        self._finish(call, "The plan is approved.")

    def delegate(self, kind: str, description: str, report: str, duration_s: float) -> None:
        call = self._simulator.call_subagent(kind, description)
        self._console.show(f"\n● {kind}({description})", console.BLUE)
        try:
            self._console.work("Waiting for the subagent", duration_s)
        except Cancelled:
            self._simulator.finish_call(call, "Interrupted")
            raise
        self._finish(call, report)

    def remark(self, text: str) -> None:
        self._console.show(f"\n● {text}")
        self._simulator.remark(text)

    def say(self, text: str) -> None:
        self._console.show(f"\n● {text}")
        self._simulator.end_turn(text)

    def fail(self, text: str) -> None:
        self._console.show(f"\n● {text}", console.RED)
        self._simulator.fail_turn(text)
