"""The tools for a worker's work. None can approve a project's command."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from veery.mcp import results
from veery.mcp.control_tools import Name
from veery.mcp.results import Verdict, meta_of, packed
from veery.model.errors import Refused
from veery.model.text import plain
from veery.operations.caller import Caller
from veery.operations.check import Checked, CheckFailed, check, describe
from veery.operations.diff import diff
from veery.operations.land.queue import MergeMode, Options, land
from veery.operations.spawn import Unapproved

_MAX_DIFF = 30_000
_MAX_OUTPUT = 8000
_WAIT_S = 50


def _verdict(name: str, outcome: str, checked: Checked) -> CallToolResult:
    about = {"detail": describe(checked), "log": checked.log}
    output = plain(checked.output)[-_MAX_OUTPUT:]
    return packed(
        Verdict.model_validate({"name": name, "outcome": outcome, "output": output, **about}), []
    )


def _only_the_user(refusal: Unapproved) -> Refused:
    return Refused(refusal.cause, "Only the user can approve it, with `veery check`.")


class ReviewTools:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def diff(
        self,
        context: Context,
        name: Name,
        paths: Annotated[list[str], Field(description="Only these files and folders.")] = [],  # noqa: B006
    ) -> Annotated[CallToolResult, results.Diff]:
        """A worker's changes against its base, committed or not. If it is truncated, ask for
        fewer `paths`."""
        worker = self._caller.find_worker(name, meta_of(context))
        found = diff(worker, paths=paths, quick=True)
        result = results.Diff(
            name=worker.name,
            base=found.base,
            files=[results.Change.model_validate(change._asdict()) for change in found.files],
            diff=plain(found.diff[:_MAX_DIFF]),
            truncated=len(found.diff) > _MAX_DIFF,
        )
        return packed(result, [])

    def check(self, context: Context, name: Name) -> Annotated[CallToolResult, Verdict]:
        """Run the project's check on a worker's files. The outcome is passed or failed."""
        worker = self._caller.find_worker(name, meta_of(context))
        try:
            return _verdict(worker.name, "passed", check(worker))
        except CheckFailed as error:
            return _verdict(worker.name, "failed", error.checked)
        except Unapproved as refusal:
            raise _only_the_user(refusal) from None

    def land(
        self,
        context: Context,
        name: Name,
        message: Annotated[str, Field(description="For what is not committed.")] = "",
        mode: Literal["merge", "squash", "rebase"] = "merge",
        keep: Annotated[bool, Field(description="Leave the worker and its worktree.")] = False,
    ) -> Annotated[CallToolResult, Verdict]:
        """Merge a worker's work into its base if the check passes on the result, then end the
        worker and remove its worktree. The outcome is landed or check_failed. Nothing is pushed."""
        worker = self._caller.find_worker(name, meta_of(context))
        try:
            landed = land(
                worker, Options(MergeMode(mode), message or None, keep=keep, timeout_s=_WAIT_S)
            )
        except CheckFailed as error:
            return _verdict(worker.name, "check_failed", error.checked)
        except Unapproved as refusal:
            raise _only_the_user(refusal) from None
        detail, commit = landed.describe(), landed.commit or ""
        return packed(Verdict(name=worker.name, outcome="landed", detail=detail, commit=commit), [])
