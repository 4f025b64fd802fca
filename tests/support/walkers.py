"""The steps that Claude Code can take in a random walk."""

import signal
import uuid

from tests.support.api import Hold, fail, say
from tests.support.claude import PERMISSION_DIALOG, PROMPT, bash, question, subagent
from tests.support.terminal import Job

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


class ClaudeWalker:
    """`situation` picks the steps that are possible, by weight; `truth` is what veery must say."""

    STEPS = {  # noqa: RUF012
        "absent": {"start": 2, "resume": 1},
        "at rest": {"prompt": 12, "clear": 1, "compact": 1, "exit": 1, "kill": 0.5},
        "thinking": {
            "finish": 4,
            "fail": 1,
            "ask_permission": 4,
            "ask_question": 1,
            "use_tool": 2,
            "delegate": 2,
            "escape_early": 1,
            "kill": 0.3,
        },
        "at a dialog": {"allow": 4, "dismiss": 1, "kill": 0.3},
        "at a question": {"pick": 2, "dismiss": 1},
        "in a tool": {"end_tool": 4, "escape": 1, "kill": 0.3},
        "compacting": {"end_compacting": 1},
        "subagent thinks": {"subagent_finishes": 2, "subagent_asks": 2, "kill": 0.2},
        "subagent asks": {"allow": 1},
        "subagent in a tool": {"end_tool": 1},
    }

    def __init__(self, claude):
        self.claude, self.model, self.inner = claude, Model(claude.api), None
        self.agent = self.pid = self.job = self.session = None
        self.replies = 0  # since the conversation was opened or compacted
        self.saved = None  # a conversation that can be resumed
        self._become("absent", "stopped")

    def _become(self, situation, truth="running"):
        self.situation, self.truth = situation, truth

    def possible_steps(self):
        barred = {"compact": self.replies < 2, "resume": not self.saved}
        return {step: w for step, w in self.STEPS[self.situation].items() if not barred.get(step)}

    def _launch(self, *arguments):
        if self.agent:
            self.claude.box.tmux("kill-pane", "-t", self.agent.pane)
        self.agent = self.claude.start("--allowedTools", "Bash(long-job-* allowed)", *arguments)
        self.pid, self.replies, self.inner = self.agent.pid, 0, None
        self._become("at rest", "idle/ready")

    def start(self):
        self.session = str(uuid.uuid4())
        self._launch("--session-id", self.session)

    def resume(self):
        self.session = self.saved
        self._launch("--resume", self.session)

    def _await_request(self):
        self.agent.reach((self.inner or self.model).next.before)
        self._become("subagent thinks" if self.inner else "thinking")

    def _await_rest(self, truth, shown):
        self.agent.see(shown)
        self.agent.see_no("esc to interrupt")
        self._become("at rest", truth)

    def _word(self):
        return f"word-{uuid.uuid4().hex[:6]}"

    def prompt(self):
        self.model.expect()
        self.agent.submit(f"{self._word()} {self.model.cue}")
        self._await_request()

    def finish(self):
        self.model.answer(say(word := self._word()))
        self.replies += 1
        self._await_rest("idle/done", word)

    def fail(self):
        failure = fail(400, word := self._word())
        self.model.answer(failure, then=failure)
        self._await_rest("error/api", f"API Error: 400 {word}")

    def _call(self, *arguments):
        self.job = Job(self.claude.box)
        (self.inner or self.model).answer(bash(" ".join([self.job.command, *arguments])))

    def ask_permission(self):
        self._call()
        self.agent.see(PERMISSION_DIALOG)
        self._become("subagent asks" if self.inner else "at a dialog", ASKS)

    subagent_asks = ask_permission

    def use_tool(self):
        self._call("allowed")
        self._await_tool()

    def _await_tool(self):
        self.agent.reach(self.job)
        self._become("subagent in a tool" if self.inner else "in a tool")

    def allow(self):
        self.agent.answer()
        self._await_tool()

    def end_tool(self):
        self.job.release()
        self._await_request()

    def ask_question(self):
        self.model.answer(question("Which colour?", "Teal", "Ochre"))
        self.agent.see("Take Ochre")
        self._become("at a question", "waiting_for_input/question")

    def pick(self):
        self.agent.answer(dialog="Take Ochre")
        self._await_request()

    def dismiss(self):
        asked = "Take Ochre" if self.situation == "at a question" else PERMISSION_DIALOG
        self.agent.answer("Escape", dialog=asked)
        self._await_rest("idle/interrupted", PROMPT)

    def escape(self):
        self.agent.press("Escape")
        self._await_rest("idle/interrupted", PROMPT)

    def escape_early(self):
        self.escape()
        self.agent.press("C-u")  # a prompt with no reply comes back as a draft

    def delegate(self):
        self.inner, word = Model(self.claude.api), self._word()
        self.model.answer(subagent(self.inner.cue), then=say(word))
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
        self.agent.submit("/clear")
        self.agent.see_no("word-")
        self.agent.see_no(f"{PROMPT}\xa0/clear")
        self.replies, self.session = 0, None
        self._become("at rest", "idle/ready")

    def exit(self):
        self.saved = self.session if self.replies else None
        self.agent.submit("/exit")
        self._await_exit()

    def kill(self):
        self.saved = None
        self.agent.signal(signal.SIGKILL)
        self._await_exit()

    def _await_exit(self):
        self.agent.see_exit()
        self._become("absent", "stopped")
