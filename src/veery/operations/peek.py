"""Shows one agent closely: its conversation's end, its dialog and its pane."""

import time
from contextlib import suppress
from typing import NamedTuple

from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.fleet.verdict import SETTLE_S
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.evidence import Exchange
from veery.model.states import State
from veery.model.text import plain
from veery.operations import answer
from veery.operations.logs import logs
from veery.operations.targets import refresh_agent
from veery.remote.ssh import call
from veery.system import tmux


class Dialog(NamedTuple):
    id: str | None
    reason: str | None
    text: str  # the command, question or plan
    whole: bool  # false if `text` is only the agent's shortened detail
    options: tuple[str, ...]  # as `answer` counts them

    def numbered(self) -> str:
        """The text, with the numbered options below it."""
        return "\n".join([self.text, *(f"  {n}. {text}" for n, text in enumerate(self.options, 1))])


class Peek(NamedTuple):
    prompt: str
    reply: str
    dialog: Dialog | None


class Screen(NamedTuple):
    screen: str | None  # with its colour codes


def peek(agent: Agent) -> Peek:
    if agent.host:
        return call(agent, Peek, "peek")
    if agent.state is State.WAITING:
        time.sleep(min(max(agent.since + SETTLE_S - time.time(), 0), SETTLE_S))  # transcripts lag
        agent = refresh_agent(agent)
    reader = readers(Settings.load()).get(agent.program)
    exchange, dialog = reader.exchange(agent) if reader else Exchange(), None
    if agent.state is State.WAITING:
        options = exchange.options
        with suppress(VeeryError):
            options = answer.options(agent) or options
        text, whole = plain(exchange.pending or agent.detail), bool(exchange.pending)
        dialog = Dialog(agent.dialog_id, agent.reason, text, whole, tuple(map(plain, options)))
    return Peek(plain(exchange.prompt), plain(exchange.reply), dialog)


def peek_screen(agent: Agent) -> Screen:
    """The agent's pane. For a worker without one, the end of its log."""
    if agent.host:
        return call(agent, Screen, "peek", "--screen")
    if agent.tmux and agent.tmux.pane and agent.is_listed:
        capture = ["capture-pane", "-pe", "-t", tmux.checked(agent.tmux.pane)]
        with suppress(tmux.TmuxError):
            return Screen(tmux.Tmux(agent.tmux.socket).run(capture).rstrip())
    return Screen("\n".join(next(logs(agent), [])[-200:]) if agent.worker else None)
