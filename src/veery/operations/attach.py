"""Takes the user to an agent's pane."""

import os

from veery.fleet.attention import mark_seen
from veery.model.agent import Agent
from veery.system import tmux
from veery.workers.keyboard import pane_of


def jump(agent: Agent) -> list[str] | None:
    """Inside the agent's tmux server, a popup included, switch the client and return None.

    Anywhere else, return the command that attaches. The caller runs it on its own terminal.
    """
    server, pane = pane_of(agent)
    assert agent.tmux is not None
    session, window = tmux.checked(agent.tmux.session_id), tmux.checked(agent.tmux.window)
    select = [["select-window", "-t", f"{session}:{window}"], ["select-pane", "-t", pane]]
    inside = tmux.own_socket() == server.socket
    server.run(*([["switch-client", "-t", f"{session}:"]] if inside else []), *select)
    mark_seen([agent])
    if inside:
        return None
    attach = ["tmux", "-S", server.socket, "attach-session", "-t", f"{session}:"]
    return ["env", "-u", "TMUX", *attach] if "TMUX" in os.environ else attach
