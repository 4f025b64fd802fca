"""The tools of `--allow-control`. They reach only workers, and none answers a dialog."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from veery.mcp import results
from veery.mcp.results import Outcome, meta_of, packed
from veery.model.agent import Agent
from veery.model.errors import Refused
from veery.model.text import plain
from veery.operations import clean, send, spawn, turns, wait
from veery.operations.caller import Caller

Name = Annotated[str, Field(description="A worker's whole name or id.")]
TurnId = Annotated[str, Field(description="From `send` or `spawn`. Default: the latest prompt.")]
Answered = Annotated[CallToolResult, Outcome]
_MAX_REPLY = 8000
_ASK_THE_USER = "Only the user can settle that, in the worker's pane."


class ControlTools:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def _worker(self, context: Context, name: str) -> Agent:
        return self._caller.find_worker(name, meta_of(context))

    def spawn(
        self,
        context: Context,
        name: Annotated[str, Field(description="Unique within the project.")],
        prompt: Annotated[str, Field(description="Typed in once it is ready.")] = "",
        worktree: Annotated[bool, Field(description="In a new worktree and branch.")] = False,
        agent: Annotated[str, Field(description="The program. Default: the user's choice.")] = "",
        after: Annotated[
            tuple[str, ...],
            Field(description="Workers that must first land, or finish if they have no worktree."),
        ] = (),
        budget: Annotated[float, Field(ge=0, description="In dollars; then it is stopped.")] = 0,
    ) -> Answered:
        """Start another coding agent as a worker, in tmux. It returns at once: `wait` for it,
        then fetch its `reply`."""
        spawned = spawn.spawn(
            name,
            agent=agent,
            cwd=self._caller.place(meta_of(context)).worktree,
            prompt=prompt or None,
            worktree=worktree,
            after=after,
            budget=budget or None,
            by_agent=True,
        )
        where = {
            "path": "" if spawned.why_queued else spawned.worker.cwd,
            "branch": spawned.branch,
            "turn": spawned.turn,
        }
        result = Outcome.model_validate(
            {
                "name": name,
                "outcome": "queued" if spawned.why_queued else "started",
                "detail": spawned.why_queued,
                **where,
            }
        )
        return packed(result, list(spawned.notes))

    def send(
        self,
        context: Context,
        name: Name,
        text: str,
        queue: Annotated[bool, Field(description="Hold it until the turn has ended well.")] = False,
    ) -> Answered:
        """Give a worker a prompt. It is refused while the worker shows a dialog."""
        worker = self._worker(context, name)
        if not worker.program:  # veery could not tell if it were asking for a permission
            raise Refused(f"{name} runs no agent program that veery knows")
        if queue:
            turn, why, _, receipt = send.send_later(worker, text)
            return packed(Outcome(name=worker.name, outcome=receipt, detail=why, turn=turn), [])
        try:
            sent = send.send(worker, text)
        except Refused as refusal:
            raise Refused(refusal.cause, _ASK_THE_USER, code=refusal.code) from None
        detail = "It goes in once a dialog has closed: do not send it again." * sent.held
        result = Outcome(name=worker.name, outcome=sent.receipt, detail=detail, turn=sent.turn)
        return packed(result, [])

    def wait(
        self,
        context: Context,
        name: Name,
        timeout: Annotated[float, Field(ge=0, le=600, description="In seconds.")] = 50,
        turn: TurnId = "",
    ) -> Answered:
        """Wait until a worker stops working. The outcome is done, interrupted, failed, gone,
        needs_input (only the user can answer), or pending at the timeout."""
        worker = self._worker(context, name)
        ((worker, outcome, note, _),) = wait.wait([worker], timeout_s=timeout, turn=turn or None)
        return packed(Outcome(name=worker.name, outcome=outcome, detail=note or worker.detail), [])

    def reply(
        self, context: Context, name: Name, turn: TurnId = ""
    ) -> Annotated[CallToolResult, results.Reply]:
        """A worker's answer to the latest prompt, or to that turn."""
        worker = self._worker(context, name)
        text = plain(turns.reply(worker, turn or None).reply)
        cut, truncated = text[:_MAX_REPLY], len(text) > _MAX_REPLY
        result = results.Reply(name=worker.name, state=worker.state, reply=cut, truncated=truncated)
        return packed(result, [])

    def kill(self, context: Context, name: Name) -> Answered:
        """End a worker, with all that it started. Its worktree and files stay."""
        worker = self._worker(context, name)
        outcome = "killed" if clean.kill([worker])[0] else "had ended already"
        return packed(Outcome(name=worker.name, outcome=outcome), [])
