"""The steps that each agent program can take in a random walk."""

import os
import signal
import time
import uuid
from typing import ClassVar

import psutil

from tests.support.claude import PERMISSION_DIALOG, subagent
from tests.support.terminal import Job
from veery.agents.scripted import Hold, fail, say

ASKS = "waiting_for_input/permission"


class Undecided:
    """A reply that holds its request until the walk has picked what it is."""

    within = None

    def __init__(self):
        self.before = Hold()

    def __getattr__(self, name):
        return getattr(self.__dict__.get("reply") or say(), name)


class Model:
    """The model's side of one conversation."""

    def __init__(self, api):
        self.cue = f"walk-{uuid.uuid4().hex[:8]}"
        self.next = Undecided()
        api.script(*[lambda request: self.next] * 100_000, cue=self.cue)

    def answer(self, reply, *, then=None):
        """Let the held request have `reply`. `then` answers all later ones until `expect`."""
        held, self.next = self.next, then or Undecided()
        held.reply = reply
        held.before.release()

    def expect(self):
        self.next = Undecided()


def _word():
    return f"word-{uuid.uuid4().hex[:6]}"


class Walker:
    """`situation` picks the steps that are possible, by weight; `truth` is what veery must say."""

    dialog: str  # on the screen while it asks for permission
    busy: str  # on the screen during a turn
    STEPS: ClassVar = {
        "absent": {"start": 2},
        "at rest": {"prompt": 12, "exit": 1, "kill": 0.5},
        "thinking": {
            "finish": 4,
            "fail": 1,
            "ask_permission": 4,
            "escape_early": 1,
            "kill": 0.3,
            "ask_question": 1,
        },
        "at a question": {"pick": 2},
        "at a dialog": {"allow": 4, "dismiss": 1, "kill": 0.3},
        "in a tool": {"end_tool": 4, "escape": 1, "kill": 0.3},
    }

    def __init__(self, program):
        self.program = program
        self.agent = self.pid = self.job = self.model = self.inner = None
        self.replies = 0  # since the conversation was opened or compacted
        self._become("absent", "stopped")

    def _become(self, situation, truth="running"):
        self.situation, self.truth = situation, truth

    def possible_steps(self):
        return self.STEPS[self.situation]

    def _open(self, *arguments):
        return self.program.start(*arguments)

    def start(self, *arguments):
        if self.agent:
            self.program.box.tmux("kill-pane", "-t", self.agent.pane)
        self.agent, self.model, self.inner = self._open(*arguments), Model(self.program.api), None
        self.pid, self.replies = self.agent.pid, 0
        self._become("at rest", "idle/ready")

    def _await_request(self):
        self.agent.reach((self.inner or self.model).next.before)
        self._become("subagent thinks" if self.inner else "thinking")

    def _await_rest(self, truth, shown=""):
        self.agent.see(shown)
        self.agent.see_no(self.busy)
        self._become("at rest", truth)

    def _submit(self, text):
        self.agent.submit(text)

    def _submit_until(self, text, is_taken):
        """For a program that can ignore an Enter, and does not show when."""

        def enter():
            self.agent.press("Enter")
            time.sleep(0.3)
            return is_taken(self.agent.screen())

        self.agent.paste(text)
        self.agent.see_no(self.program.prompt)
        self.agent.until(enter)

    def prompt(self):
        self.model.expect()
        self._submit(f"{_word()} {self.model.cue}")
        self._await_request()

    def finish(self):
        self.model.answer(say(word := _word()))
        self.replies += 1
        self._await_rest("idle/done", word)

    def fail(self):
        failure = fail(400, word := _word())
        self.model.answer(failure, then=failure)
        self._await_rest("error/api", word)

    def _call(self, *arguments):
        self.job = Job(self.program.box)
        (self.inner or self.model).answer(
            self.program.shell(" ".join([self.job.command, *arguments]))
        )

    def ask_permission(self):
        self._call()
        self.agent.see(self.dialog)
        self._become("subagent asks" if self.inner else "at a dialog", ASKS)

    def ask_question(self):
        self.model.answer(self.program.question("Which colour?", "Teal", "Ochre"))
        self.agent.see("Take Ochre")
        self._become("at a question", "waiting_for_input/question")

    def pick(self):
        self.agent.answer(dialog="Take Ochre")
        self._await_request()

    def _await_tool(self):
        self.agent.reach(self.job)
        self._become("subagent in a tool" if self.inner else "in a tool")

    def allow(self):
        self.agent.answer(dialog=self.dialog)
        self._await_tool()

    def end_tool(self):
        self.job.release()
        self._await_request()

    def dismiss(self):
        self.agent.answer("Escape", dialog=self.dialog)
        self._await_rest("idle/interrupted")

    def escape(self):
        self.agent.see(self.busy)
        self.agent.press("Escape")
        self._await_rest("idle/interrupted")

    def escape_early(self):
        self.escape()
        self.agent.press("C-u")  # a prompt with no reply can come back as a draft

    def exit(self):
        self._submit("/exit")
        self._await_exit()

    def kill(self):
        os.killpg(self.pid, signal.SIGKILL)  # the shell's job: a wrapper and its child
        self._await_exit()

    def _await_exit(self):
        self.agent.see_exit()
        self._become("absent", "stopped")


class CodexWalker(Walker):
    dialog, busy = "Would you like to run", "esc to interrupt"

    def _open(self, *arguments):
        agent, review = self.program.start(ready=False), "Hooks need review"
        agent.until(lambda: any(text in agent.screen() for text in (review, self.program.prompt)))
        if review in agent.screen():
            self.program.box.veery("answer", agent.pane, "allow")
        agent.see(self.program.prompt)
        return agent


class GeminiWalker(Walker):
    dialog, busy = "Allow execution of", "esc to cancel"

    def _submit(self, text):
        """It takes an Enter that it reads soon after a paste, by its own clock, for a new line."""
        empty = self.program.prompt
        self._submit_until(text, lambda screen: empty in screen or not psutil.pid_exists(self.pid))


class OpenCodeWalker(Walker):
    dialog, busy = "Permission required", "esc interrupt"
    calm_at = 0.0

    def escape(self):
        """5 s after each Escape its count starts again, and nothing shows that this is to come."""
        time.sleep(max(self.calm_at - time.monotonic(), 0))
        self.agent.see(self.busy)
        self.agent.press("Escape")
        self.agent.see("esc again to interrupt")
        self.agent.press("Escape")
        self.agent.see_no("esc again to interrupt")
        self.calm_at = time.monotonic() + 5.5
        self._await_rest("idle/interrupted")


class CopilotWalker(Walker):
    dialog, busy = "Do you want to run", " esc "

    def _submit(self, text):
        """After a dismissed dialog it can ignore an Enter."""
        self._submit_until(text, lambda screen: f"─\n❯ {text}" not in screen)

    def escape(self):
        """With Ctrl-C: on a busy machine, two Escapes do not arrive within its half a second."""
        self.agent.see(self.busy)
        self.agent.press("C-c")
        self._await_rest("idle/interrupted")


class ClaudeWalker(Walker):
    dialog, busy = PERMISSION_DIALOG, "esc to interrupt"
    saved = None  # a conversation that can be resumed
    STEPS: ClassVar = Walker.STEPS | {
        "absent": {"start": 2, "resume": 1},
        "at rest": Walker.STEPS["at rest"] | {"clear": 1, "compact": 1},
        "thinking": Walker.STEPS["thinking"] | {"use_tool": 2, "delegate": 2},
        "at a question": {"pick": 2, "dismiss_question": 1},
        "compacting": {"end_compacting": 1},
        "subagent thinks": {"subagent_finishes": 2, "ask_permission": 2, "kill": 0.2},
        "subagent asks": {"allow": 1},
        "subagent in a tool": {"end_tool": 1},
    }

    def possible_steps(self):
        barred = {"compact": self.replies < 2, "resume": not self.saved}
        return {step: w for step, w in self.STEPS[self.situation].items() if not barred.get(step)}

    def start(self, flag="--session-id", session=None):
        self.session = session or str(uuid.uuid4())
        super().start("--allowedTools", "Bash(long-job-* allowed)", flag, self.session)
        self.saved = None

    def resume(self):
        self.start("--resume", self.saved)

    def exit(self):
        self.saved = self.session if self.replies else None
        super().exit()

    def use_tool(self):
        self._call("allowed")
        self._await_tool()

    def dismiss_question(self):
        self.agent.answer("Escape", dialog="Take Ochre")
        self._await_rest("idle/interrupted")

    def delegate(self):
        self.inner = Model(self.program.api)
        self.model.answer(subagent(self.inner.cue), then=say(word := _word()))
        self.agent.see(word)
        self._await_request()

    def subagent_finishes(self):
        inner, self.inner = self.inner, None
        self.model.expect()
        inner.answer(say(), then=say())
        self._await_request()

    def compact(self):
        self.model.expect()
        self.agent.submit("/compact")
        self.agent.reach(self.model.next.before)
        self.after_compacting = "idle/ready" if self.truth == "error/api" else self.truth
        self._become("compacting")

    def end_compacting(self):
        self.model.answer(say("A summary."), then=say("A summary."))
        self.replies = 0
        self.agent.see_no("Compacting")
        self._await_rest(self.after_compacting, "Compacted")

    def clear(self):
        def cleared():
            """On a screen that was empty, nothing shows that the command has run."""
            files = self.program.config.glob("projects/*/*.jsonl")
            return {file for file in files if b"/clear<" in file.read_bytes()[:8192]}

        before = cleared()
        self.agent.submit("/clear")
        self.agent.until(lambda: cleared() - before, "the new conversation")
        self.replies, self.session = 0, None
        self._become("at rest", "idle/ready")


WALKERS = {
    "claude": ClaudeWalker,
    "codex": CodexWalker,
    "gemini": GeminiWalker,
    "opencode": OpenCodeWalker,
    "opencode2": OpenCodeWalker,
    "copilot": CopilotWalker,
}
