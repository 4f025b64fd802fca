"""Takes the user to an agent's pane."""

import os
from typing import NamedTuple

from veery.agents.protocols.driver import driver_for
from veery.fleet.attention import mark_seen, next_needing_you
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.operations.targets import refresh_agent
from veery.overview.fleet import current_fleet
from veery.remote import ssh
from veery.system import tmux
from veery.workers.keyboard import pane_of


class NextAgent(NamedTuple):
    agent: Agent | None
    message: str
    attach: list[str] | None = None  # as from `attach`


def attach(agent: Agent, *, has_terminal: bool = True) -> list[str] | None:
    """Inside the agent's tmux server, a popup included, switch the client and return None.

    Anywhere else, and for a background job that no pane shows, return the command that attaches.
    The caller runs it on its own terminal.
    """
    if agent.host:
        return ssh.agent_command(agent, "attach", terminal=True)
    agent = refresh_agent(agent)
    if agent.job and not (agent.tmux or agent.has_ended) and (driver := driver_for(agent.program)):
        if not has_terminal:
            raise _no_terminal(agent)
        mark_seen([agent])
        return driver.job_viewer(agent)
    server, pane = pane_of(agent)
    assert agent.tmux is not None
    session, window = tmux.checked(agent.tmux.session_id), tmux.checked(agent.tmux.window)
    select = [["select-window", "-t", f"{session}:{window}"], ["select-pane", "-t", pane]]
    inside = tmux.own_socket() == server.socket
    if not (inside or has_terminal):
        raise _no_terminal(agent)
    server.run(*([["switch-client", "-t", f"{session}:"]] if inside else []), *select)
    mark_seen([agent])
    if inside:
        return None
    command = ["tmux", "-S", server.socket, "attach-session", "-t", f"{session}:"]
    return ["env", "-u", "TMUX", *command] if "TMUX" in os.environ else command


def _no_terminal(agent: Agent) -> VeeryError:
    return VeeryError("attach needs a terminal", f"`veery logs {agent.name}` needs none.")


def go_to_next(*, has_terminal: bool, tell_tmux: bool = False) -> NextAgent:
    """Go to the first agent that needs the user; from its pane, to the one after it.

    With `tell_tmux`, the message shows in tmux's status line unless the user sees the pane.
    """
    needing = [agent for agent in current_fleet().agents if agent.needs_you]
    places = {agent.id: agent.tmux for agent in needing if agent.tmux and agent.tmux.pane}
    attached = [c for socket in {p.socket for p in places.values()} for c in tmux.clients(socket)]
    shown = {(client.socket, client.pane) for client in attached}
    reachable = [agent for agent in needing if agent.id in places]
    here = (a for a in reachable if (places[a.id].socket, places[a.id].pane) in shown)
    message = f"{needing[0].name} needs you, outside tmux." if needing else "No agent needs you."
    if needing and needing[0].is_queued:
        message = f"{needing[0].name} needs you: see `veery queue`."
    if agent := next_needing_you(reachable, next(here, None)):
        place, message = places[agent.id], f"{agent.name}: {agent.detail or agent.state}"
        if has_terminal or place.socket == tmux.own_socket():
            return NextAgent(agent, message, attach(agent))
        if client := next((each for each in attached if each.socket == place.socket), None):
            attach(agent)  # as from a key of the desktop's
            session = f"{tmux.checked(place.session_id)}:"
            tmux.Tmux(place.socket).run(["switch-client", "-c", client.name, "-t", session])
            return NextAgent(agent, message)
        message = f"{agent.name} needs you: veery attach {agent.name}"
    if tell_tmux and tmux.own_socket():
        tmux.show_message(tmux.clients(tmux.own_socket()), message)
    return NextAgent(agent, message)
