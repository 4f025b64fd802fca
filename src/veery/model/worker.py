"""What veery knows of a worker: how to start it, and which processes it had.

Whether they live is never stored.
"""

from typing import NamedTuple


class Conversation(NamedTuple):
    program: str
    session_id: str
    transcript: str
    config_dir: str
    agent_id: str  # of the process that held it
