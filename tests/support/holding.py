"""A stand-in agent at a dialog, with the real hook waiting beside it."""

import json
import os
import subprocess

from tests.support.sandbox import until
from tests.support.standin import StandIn, tool_result, tool_use, user
from veery.store.held_dialogs import held

CALL = "call_held"


class Holding(StandIn):
    def ask(self, tool, **arguments):
        self.write(user("Add sales tax"), tool_use(CALL, tool, **arguments))
        asks = "input needed" if "questions" in arguments else "permission prompt"
        self.presence("waiting", asks, ago=1)
        command = (self.box.bin / "veery", "_hold_dialog", "claude", self.pid, "")
        self.waiting = self.box.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        about = {"tool_name": tool, "tool_input": arguments}
        payload = json.dumps(about | {"transcript_path": str(self.transcript)})
        os.write(self.waiting.stdin.fileno(), payload.encode())
        self.waiting.stdin.close()
        until(held, "the hook wait")
        return self

    def decision(self):
        """What the hook has decided when it ends, if anything."""
        self.waiting.wait(30)
        printed = self.waiting.stdout.read()
        return json.loads(printed)["hookSpecificOutput"]["decision"] if printed else None

    def go_on(self, *, denied=False, by_hook=True):
        note = {"type": "hook_permission_decision", "toolUseID": CALL}
        result = tool_result(CALL) | ({"toolDenialKind": "permission-rule"} if denied else {})
        self.write(*[{"type": "attachment", "attachment": note}] * by_hook, result)
        self.presence("busy")
