"""Prompts to plain programs and stand-ins. The real programs are in tests/live."""

import json
import signal
import time
from pathlib import Path

from tests.support.sandbox import until
from tests.support.standin import StandIn, reply, stamp, tool_use, turn_end, user
from veery.model.turn import TurnState
from veery.operations.send import new_turn
from veery.store import turns
from veery.store.agent_locks import typing_into


def ask(call, *arguments, code=0):
    return json.loads(call(*arguments, "--json", code=code).stdout)


def typed(call, agent, text, ago=0):
    """A record as `send` leaves it when it has had no receipt."""
    at = time.time() - ago
    turn = new_turn(text)._replace(state=TurnState.TYPED, held_at=at, typed_at=at, pid=agent.pid)
    turns.add(ask(call, "status", agent.name)["id"], turn, text)
    return turn.id


def test_each_prompt_has_its_own_reply(box, call):
    agent = StandIn(box).presence("idle")
    first = typed(call, agent, "Go on")
    agent.write(user("Go on"), reply("First."), turn_end())
    second = typed(call, agent, "Go on")
    assert "has not answered" in call("reply", agent.name, code=1).stderr
    assert ask(call, "peek", agent.name)["reply"] == ""

    agent.write(user("Go on"), tool_use("a", command="ls")).presence("busy")
    assert ask(call, "wait", agent.name, "--turn", first)["agents"][0]["turn_state"] == "done"
    call("wait", agent.name, "--turn", second, "--timeout", 0, code=124)
    agent.write(reply("Second."), turn_end()).write(user("By hand"), reply("Third."), turn_end())
    agent.presence("idle")
    latest = ask(call, "peek", agent.name, "--messages", 2)
    told = [(each["role"], each["text"]) for each in latest["messages"]]
    assert (told, latest["has_earlier"]) == ([("prompt", "By hand"), ("reply", "Third.")], True)
    replies = [
        ask(call, "reply", agent.name, *(["--turn", t] if t else [])) for t in (first, second, "")
    ]
    assert [(each["turn"], each["reply"]) for each in replies] == [
        (first, "First."),
        (second, "Second."),
        (None, "Third."),
    ]
    assert ask(call, "wait", agent.name, "--turn", "0", code=3)["error"]["code"] == "no_such_turn"
    call("wait", agent.name, agent.name, "--turn", first, "--for", "idle", code=2)
    assert not list((box.state / "prompts").iterdir())


def test_a_prompt_that_never_arrived_shows_and_is_kept(box, call):
    agent = StandIn(box).presence("idle", ago=100)
    call("ls")
    turn = typed(call, agent, "Add\nthe tax", ago=30)
    (entry,) = ask(call, "ls")["agents"]
    (missing,) = entry["undelivered"]
    assert (entry["attention"], missing["turn"], missing["state"]) == ("failed", turn, "lost")
    assert Path(missing["file"]).read_text() == "Add\nthe tax"
    assert "never took it): Add the tax" in call("ls").stdout
    assert "the prompt was lost" in call("wait", agent.name, code=1).stdout
    assert "the turn is lost" in call("reply", agent.name, code=1).stderr

    call("seen", agent.name)
    assert ask(call, "ls")["agents"][0]["undelivered"] == []
    assert ask(call, "turns", agent.name)["turns"][0]["file"] == missing["file"]
    call("delete", agent.name)
    assert not Path(missing["file"]).exists()


def test_a_turn_that_an_earlier_process_left_open_is_not_done(box, call):
    agent = StandIn(box).done().write(user("Cut off", timestamp=stamp(time.time() - 60)))
    agent.presence("idle", sessionSince=(time.time() - 30) * 1000)
    assert call("wait", agent.name).stdout == "shop-1: interrupted\n"
    call("reply", agent.name, code=1)


def test_a_plain_program_works_until_it_exits(crew, call):
    first = crew.spawn("w", "--tmux", "--prompt", "3", script="echo '> '; read a; read b; exit $a")
    until(lambda: crew.entry("w")["worker"]["prompt"] == "sent", "the first prompt")
    second = ask(call, "send", "w", "again")["turn"]
    call("wait", "w", "--turn", second, code=1)
    listed = [(turn["turn"], turn["state"]) for turn in ask(call, "turns", "w")["turns"]]
    assert listed == [(first["turn"], "failed"), (second, "failed")]


def test_a_lost_worker_says_what_brings_it_back(box, crew, call):
    pid = crew.spawn("my job")["pid"]
    box.run("kill", f"-{signal.SIGKILL}", pid)
    crew.stopped("my job")
    shown = call("ls").stdout
    assert ("stopped: lost" in shown, "`veery respawn 'my job'` brings" in shown) == (True, True)


def test_the_lock_is_the_agents_own_and_obeys_the_timeout(crew, call):
    got = crew.recorder("w")
    id = crew.entry("w")["id"]
    with typing_into(f"{id[:-1]}x"):
        call("send", "w", "first")
    with typing_into(id):
        assert ask(call, "send", "w", "no", "--timeout", 0, code=124)["error"]["code"] == "locked"
    until(lambda: got() == b"first\r", "the first text alone")
    assert len(ask(call, "turns", "w")["turns"]) == 1
