"""Each prompt of a transcript, with its reply and its ending."""

import pytest

from tests.support.standin import StandIn, reply, tool_result, tool_use, turn_end, user
from veery.agents.claude.reader import READER

ONE = [user("One"), reply("First."), turn_end()]
CALL = [tool_use("a", command="ls"), tool_result("a")]
ESCAPE = user("[Request interrupted by user]")


def queued(text):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}


@pytest.mark.parametrize(
    ("entries", "turns"),
    [
        ([user("Two")], [("Two", "", None)]),
        ([user("Two"), *CALL, ESCAPE, turn_end()], [("Two", "", "interrupted")]),
        ([user("Two"), reply("No credit", isApiErrorMessage=True)], [("Two", "", "failed")]),
        ([user("Two"), reply("Looking.", "tool_use"), *CALL], [("Two", "Looking.", None)]),
        ([user("Two"), reply("Second.", None), turn_end()], [("Two", "Second.", "done")]),
        (
            [user("Two"), reply("Early."), user("Stop hook feedback", isMeta=True), *CALL],
            [("Two", "Early.", None)],
        ),
        (
            [user("Two"), *CALL, user("Three"), reply("Third.")],
            [("Three", "Third.", "done"), ("Two", "", None)],
        ),
        (
            [user("Two"), reply("Looking.", "tool_use"), *CALL, queued("Three"), reply("Both.")],
            [("Three", "Both.", "done"), ("Two", "Both.", "done")],
        ),
        (
            [user("Two"), reply("Looking.", "tool_use"), *CALL, queued("Three")],
            [("Three", "", None), ("Two", "Looking.", None)],
        ),
        (
            [user("Two"), *CALL, queued("<task-notification>x"), reply("Second.")],
            [("Two", "Second.", "done")],
        ),
        ([user("<command-name>/model</command-name>")], []),
    ],
)
def test_a_reply_is_never_older_than_its_prompt(box, entries, turns):
    agent = StandIn(box).write(*ONE, *entries)
    found = list(READER.turns(str(agent.transcript)))
    assert [(t.prompt, t.reply, t.ending) for t in found] == [*turns, ("One", "First.", "done")]
    assert found[-1].is_latest == (not turns)
