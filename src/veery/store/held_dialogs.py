"""The dialogs beside which a hook waits, and the answers on their way to those hooks.

Both are named after the hook's process, so an answer can reach no other dialog.
"""

from typing import NamedTuple

from veery.model.answers import Answer, Question
from veery.model.process import ProcessId
from veery.store.format import Format
from veery.system.processes import Processes


class HeldDialog(NamedTuple):
    hook: ProcessId
    agent_pid: int
    call: str  # the id of the tool call; empty until the agent has logged it
    detail: str  # as the agent's entry has it
    log: str  # the transcript in which the call is
    questions: tuple[Question, ...] = ()

    @property
    def key(self) -> str:
        return self.hook.agent_id

    def is_held(self) -> bool:
        return Processes().find(self.hook) is not None


HELD = Format("dialogs/{key}.json", HeldDialog)
ANSWERS = Format("answers/{key}.json", Answer)


def held() -> list[HeldDialog]:
    """Those whose hooks live, newest first. The files of the others are removed."""
    live = []
    for key, path in HELD.list().items():
        if (dialog := HELD.load(key, path=path)) and dialog.is_held():
            live.append(dialog)
        elif dialog:
            HELD.remove(key)
            ANSWERS.remove(key)
    return sorted(live, key=lambda dialog: dialog.hook.start, reverse=True)
