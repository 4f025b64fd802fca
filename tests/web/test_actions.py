"""Refusals of the page's actions that a browser never gets to."""

import json

import pytest

from tests.support.standin import StandIn
from veery.model.errors import NoSuchTarget, Refused
from veery.operations.targets import find_agent
from veery.web import actions, cards


def test_a_shell_takes_no_text(crew):
    typed = crew.recorder("shell")
    agent = find_agent("shell")
    for action in (actions.send, actions.queue):
        with pytest.raises(Refused, match="takes no prompts"):
            action(agent, "touch ran")
    crew.spawn("later", "--after", "shell")
    (waiting,) = json.loads(crew.call("queue", "--json").stdout)["items"]
    with pytest.raises(Refused, match="takes no prompts"):
        actions.edit_queued(waiting["id"], "touch ran")
    assert typed() == b""


def test_a_task_starts_only_in_a_known_project(box):
    with pytest.raises(NoSuchTarget):
        actions.start(str(box.home), "Go")


def test_a_yes_holds_only_for_the_words_that_were_asked(box, crew):
    stand_in = StandIn(box, "a").done()
    with pytest.raises(actions.Unconfirmed) as at_rest:
        actions.kill(find_agent("a"))
    stand_in.working()
    with pytest.raises(actions.Unconfirmed) as at_work:
        actions.kill(find_agent("a"), [at_rest.value.data["token"]])
    assert "the turn in progress is lost" in at_work.value.data["text"]


def test_a_card_shows_characters_that_would_hide_a_part_of_its_command(box, crew):
    StandIn(box, "a").asking("ls \x1b[8m; rm -r x \u202e").presence(
        "waiting", "permission prompt", ago=1
    )
    assert cards.card(find_agent("a"))["text"] == "Bash: ls \\x1b[8m; rm -r x \\u202e"
