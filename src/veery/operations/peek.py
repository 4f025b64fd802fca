"""A closer look at one agent: its conversation's end, its dialog and its pane."""

import time
from contextlib import suppress

from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.fleet.verdict import SETTLE_S
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.evidence import Exchange
from veery.model.loose import Json
from veery.model.states import State
from veery.model.text import plain
from veery.system import tmux


def conversation(agent: Agent) -> Json:
    """`dialog` has the whole command, question or plan, and the options as `answer` counts them."""
    if agent.state is State.WAITING:
        from veery.operations.targets import refresh_agent

        time.sleep(
            min(max(agent.since + SETTLE_S - time.time(), 0), SETTLE_S)
        )  # the transcript lags
        agent = refresh_agent(agent)
    reader = readers(Settings.load()).get(agent.program)
    said = reader.exchange(agent) if reader else Exchange()
    dialog = None
    if agent.state is State.WAITING:
        from veery.operations.answer import options

        offered: tuple[str, ...] = ()
        with suppress(VeeryError):
            offered = options(agent)
        dialog = {
            "id": agent.dialog_id,
            "reason": agent.reason,
            "text": plain(said.pending or agent.detail),
            "whole": bool(said.pending),
            "options": [plain(option) for option in offered or said.options],
        }
    return {"prompt": plain(said.prompt), "reply": plain(said.reply), "dialog": dialog}


def screen(agent: Agent) -> Json:
    """With its colour codes. For a worker without a pane, the end of its log."""
    if agent.tmux and agent.tmux.pane:
        capture = ["capture-pane", "-pe", "-t", tmux.checked(agent.tmux.pane)]
        with suppress(tmux.TmuxError):
            if agent.worker or agent.state is not State.STOPPED:
                return {"screen": tmux.Tmux(agent.tmux.socket).run(capture).rstrip()}
    if not agent.worker:
        return {"screen": None}
    from veery.operations.logs import lines

    return {"screen": "\n".join(next(lines(agent), [])[-200:])}
