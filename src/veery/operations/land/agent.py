"""The agent's part in a landing: waiting for its turn to end, and asking it for a fix."""

import time
from collections.abc import Sequence

from veery.fleet.outcomes import Outcome, WaitResult, flaw_of
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, VeeryError, Warn
from veery.model.queue import Step
from veery.operations.check import CheckFailed
from veery.operations.land.results import Options
from veery.operations.targets import refresh_agent
from veery.operations.topics import busy_in, is_caller
from veery.operations.wait import wait
from veery.system.polling import poll
from veery.worktrees.result import Conflict, MergeMode, RebaseDiffers

_LOOK_FOR_S = 1.0
_FILES_NAMED = 50


class NeedsInput(Refused):
    code = "needs_input"


class Waiter:
    """Waits for the agents of one worktree."""

    def __init__(self, worktree: str, report: Warn, options: Options, *, at_dialogs: bool) -> None:
        self._worktree, self._report = worktree, report
        self._options, self._at_dialogs = options, at_dialogs

    def until_quiet(self, agent: Agent | None, turn: str | None = None) -> str:
        """Returns what is wrong with the way the agent's last turn ended; empty if nothing is."""
        flaw = flaw_of(self._wait(agent, turn)) if agent and not is_caller(agent) else ""
        while busy := busy_in(self._worktree):
            result = self._wait(busy[0], None)
            flaw = flaw_of(result) if agent is None or agent.id == busy[0].id else flaw
            time.sleep(0.05)
        return flaw

    def _wait(self, agent: Agent, turn: str | None) -> WaitResult:
        said = ""
        for waited in poll(self._options.timeout_s):
            (result,) = wait(
                [agent],
                turn=turn,
                timeout_s=min(waited, _LOOK_FOR_S),
                through_limits=self._options.unattended,
                through=(Step.PROMPT,),
            )
            turn = None if result.agent.limit or result.agent.overloaded else turn
            agent, asks = result.agent, result.outcome is Outcome.NEEDS_INPUT
            if not asks and result.outcome is not Outcome.PENDING:
                return result
            news = (
                f"{agent.name} needs you: {result.note or agent.detail}"
                if asks
                else f"waiting for {agent.name}"
            )
            if asks and not self._at_dialogs:
                raise NeedsInput(news, "Answer it, and run this again.")
            if news != said:
                self._report(said := news)
        raise TimedOut(f"{agent.name} is still at work", "Run this again, or raise --timeout.")


def can_be_asked(agent: Agent | None) -> Agent | None:
    """The agent as it is now, if it takes prompts."""
    agent = agent and refresh_agent(agent)
    takes_prompts = agent and agent.program and not (agent.has_ended or agent.headless)
    return agent if agent and takes_prompts and not is_caller(agent) else None


def request(error: VeeryError, base: str, mode: MergeMode, *, is_caught_up: bool) -> str:
    """The prompt that asks for a fix."""
    command = f"`git {'rebase' if mode is MergeMode.REBASE else 'merge'} {base}`"
    rules = f"Work only in this worktree. Do not push, and do not change {base}."
    if isinstance(error, CheckFailed):
        checked = error.checked
        first = "" if is_caught_up else f"Run {command} first. "
        return (
            f"Your work cannot land: together with {base} as it is now, {checked.failure}. "
            f"The check is `{checked.command}`. {first}Find the cause and fix it, without "
            f"weakening the check. {rules}\n\nThe end of its log:\n\n{checked.output}"
        )
    if isinstance(error, RebaseDiffers):
        return (
            f"Your branch cannot be rebased onto {base}: that drops what a merge commit changed in "
            f"these files:\n\n{_listed(error.files)}\n\nRun {command}, and commit those changes "
            f"again. {rules}"
        )
    files = _listed(error.files if isinstance(error, Conflict) else [])
    return (
        f"Your work cannot land: it conflicts with {base} in these files:\n\n{files}\n\nRun "
        f"{command}, unless that is under way. Resolve the conflicts so that the work of both "
        f"sides is kept, leave no conflict markers, and finish it. {rules}"
    )


def _listed(files: Sequence[str]) -> str:
    more = [f"and {len(files) - _FILES_NAMED} more"] * (len(files) > _FILES_NAMED)
    return "\n".join(f"- {name}" for name in [*files[:_FILES_NAMED], *more])
