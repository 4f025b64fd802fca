"""The debug log: a line for each hook event, with what veery made of it."""

from veery.fleet.spool_reader import SpoolReader
from veery.model.agent import Fleet
from veery.model.text import one_line
from veery.store.logs import log


def log_events(spooled: SpoolReader, fleet: Fleet) -> None:
    agents = {
        agent.process.agent_id if agent.process else agent.id: agent for agent in fleet.agents
    }
    sessions = {group.name: group for group in fleet.groups if group.kind == "tmux_session"}
    lines = [f"error: set aside {error}" for error in spooled.errors]
    for event in spooled.taken:
        agent = agents.get(event.agent_id)
        session = agent.tmux.session if agent and agent.tmux else ""
        fields = {
            "session_id": event.session_id,
            "pane": spooled.records[event.agent_id].pane,
            "tmux_session": session,
            "verdict": agent and "/".join(filter(None, (agent.state, agent.reason))),
            "roll_up": sessions[session].state if session in sessions else "",
        }
        pairs = " ".join(f"{key}={value or '-'}" for key, value in fields.items())
        lines.append(f"{event.program} {event.name} {pairs}")
    lines += [f"error: {warning}" for warning in fleet.warnings]
    log("hooks", *(one_line(line, 500) for line in lines))
