"""A worker's first prompt, which is held until the worker is ready and outlasts a respawn.

It is never given as an argument of the program: any user of the machine could read it there.
"""

import os

from veery.agents.protocols.driver import Receipt
from veery.model.agent import Agent
from veery.model.errors import UsageError, VeeryError
from veery.model.turn import Turn, TurnState
from veery.model.worker import PromptStatus
from veery.operations.delivery import Delivery
from veery.operations.send import new_turn
from veery.store import turns
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system import files
from veery.system.processes import own_id
from veery.workers import launch_pipe


def keep_first_prompt(worker: Worker, text: str, *, replacing: Turn | None = None) -> Turn:
    """A background worker reads it from a file, as its standard input."""
    turn = new_turn(text)._replace(is_first=True)
    turn = turn._replace(id=replacing.id) if replacing else turn
    if not worker.socket:
        data = text.encode(errors="surrogateescape")
        files.write_atomic(launch_pipe.kept_prompt(worker.id), data, durable=True)
        turn = turn._replace(state=TurnState.TYPED, typed_at=turn.held_at, receipt=Receipt.SENT)
    turns.add(worker.id, turn, text)
    return turn


def first_turn(worker_id: str) -> Turn | None:
    return next((turn for turn in turns.load(worker_id) if turn.is_first), None)


def first_prompt_file(worker: Worker) -> str:
    """For a worker that has not started."""
    if (turn := first_turn(worker.id)) is None:
        raise UsageError(f"{worker.name} has no first prompt", "`veery send --queue` gives it one.")
    return (
        turns.text_file(worker.id, turn.id) if worker.socket else launch_pipe.kept_prompt(worker.id)
    )


def with_owed_prompt(worker: Worker) -> Worker:
    """The worker for its next run. A first prompt that was never submitted is still owed."""
    turn = first_turn(worker.id)
    kept = os.path.exists(launch_pipe.kept_prompt(worker.id))
    missed = turn is not None and not (turn.has_arrived or turn.is_dismissed or turn.receipt)
    owed = worker.prompt in (PromptStatus.KEPT, PromptStatus.FAILED) and (kept or missed)
    if owed and turn and missed:
        again = Turn(turn.id, turn.digest, turn.held_at, is_first=True, is_command=turn.is_command)
        turns.change(worker.id, turn.id, **again._asdict())
    return worker._replace(prompt=PromptStatus.KEPT if owed else None)


def claim_first_prompt(worker: Worker) -> Turn:
    """Make this process the prompt's sender. veery 0.1 keeps only its text, in the run's folder."""
    if (turn := first_turn(worker.id)) is None:
        path = launch_pipe.kept_prompt(worker.id)
        turn = keep_first_prompt(worker, files.read_bytes(path).decode())
        files.remove(path)
    turns.change(worker.id, turn.id, state=TurnState.HELD, sender=own_id(), ended_at=0.0)
    return turn._replace(state=TurnState.HELD)


def type_first_prompt(agent: Agent, turn: Turn) -> None:
    text = files.read_bytes(turns.text_file(agent.id, turn.id)).decode()
    delivery = Delivery(agent, turn, text)
    delivery.run(wait=True, timeout_s=None)
    if delivery.turn.state is TurnState.HELD:
        raise VeeryError(delivery.turn.note or f"{agent.name} ended before it had the text")
    store.update(agent.id, prompt=PromptStatus(delivery.turn.receipt or Receipt.UNCONFIRMED))
    turns.change(agent.id, turn.id, sender=None)
