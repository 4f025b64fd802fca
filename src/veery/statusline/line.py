"""From the agent program's JSON to the text that it shows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from veery.agents import WITH_STATUS_LINE, role
from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.workflow import Workflow
from veery.statusline import layout
from veery.statusline.reuse import Keeper
from veery.statusline.segments import segments
from veery.statusline.sources import Sources
from veery.store import status_reports
from veery.system import git_files, paths
from veery.workflow import store
from veery.workflow.state import view

_FALLBACK = {"segments": "model project branch"}
_NEED_THE_FLEET = {"phase", "activity", "fleet"}
_MAX_WRAPPED = 500


def render(stdin: bytes, wrap: str = "", *, inherit: bool = False) -> str:
    """`wrap` is a command to run as a segment; `inherit` takes the one in the user's settings."""
    program, keeper = role(WITH_STATUS_LINE, "statusline"), Keeper()
    try:
        facts = program.facts(loose.parse_object(stdin))
    except ValueError:
        facts = program.facts({})
    keeper.depend_on_input(*program.around_the_clock(stdin))
    keeper.depend_on(*facts["settings"])
    session, earlier = facts["session"] or None, None
    if session:
        status_reports.save(session, facts)
    if command := wrap or (_unwrapped(program.users_command()) if inherit else ""):
        from veery.statusline.wrapped import Wrapped

        with _optional(keeper):
            earlier = Wrapped(command, stdin, session or "", keeper)
    worktree, in_git = _locate(facts, keeper)
    options: Json = _FALLBACK
    workflow = Workflow({})
    with _optional(keeper):
        sources = Sources(worktree, keeper)
        options = sources.options()
        workflow = _gather(sources, keeper, facts, options, worktree, in_git=in_git)
        sources.finish()
    lines = earlier.output().split("\n") if earlier else []
    more = [line for text in lines if (line := one_line(text, _MAX_WRAPPED))]
    keeper.keep(whole := _lay_out(facts, workflow, options, more))
    return whole


def _locate(facts: Json, keeper: Keeper) -> tuple[str, bool]:
    """Adds the project and the branch. Returns the worktree, and whether it is one of git's."""
    if not facts["folder"]:
        keeper.give_up()
    folder = (facts["folder"] or paths.current_folder() or "/").encode(errors="replace").decode()
    facts["project"], _, worktree, facts["branch"], git_dir, _ = git_files.read(folder)
    keeper.depend_on(*git_files.sources(folder, worktree, git_dir))
    return worktree, bool(git_dir)


def _unwrapped(command: str) -> str:
    from veery.model import status_command

    return (status_command.parse(command) or ("", command))[1]


def _gather(
    sources: Sources, keeper: Keeper, facts: Json, options: Json, worktree: str, *, in_git: bool
) -> Workflow:
    """Adds to `facts` what the chosen segments need, and returns the workflow."""
    chosen, session = set(loose.text(options, "segments").split()), facts["session"] or None
    fleet: Json = {}
    with _optional(keeper):
        fleet = sources.fleet() if chosen & _NEED_THE_FLEET else {}
    others = len(set(loose.text(fleet, "need_you").split()) - {session})
    facts["need_you"] = "?" if others and fleet.get("stale") else others
    if in_git and "changes" in chosen:
        facts["changed"] = sources.changed_files()
    key, own = ("owner", session) if session else ("worktree", worktree)
    subagents = [entry for entry in loose.tables(fleet, "subagents") if entry.get(key) == own]
    keeper.depend_on(store.path(worktree), store.path(worktree, "waiting"))
    return view(store.read(worktree), subagents, session)


def _lay_out(facts: Json, workflow: Workflow, options: Json, wrapped: list[str]) -> str:
    """Lay out the line. What the wrapped command printed goes below, unless it is in the line."""
    given = os.environ.get("COLUMNS", "").strip()
    width = int(given) if given.isdecimal() and len(given) < 6 else 0
    columns = max(width - facts["margin"], 1) if width else None
    every = segments(facts | {"wrapped": "".join(wrapped[:1])}, workflow, options)
    chosen = {name: every.get(name, []) for name in loose.text(options, "segments").split()}
    line, shown = layout.fit(chosen, columns)
    below = wrapped["wrapped" in shown :] if "wrapped" in chosen else []
    return "\n".join([line, *(layout.cut(text, columns) for text in below)])


@contextmanager
def _optional(keeper: Keeper) -> Iterator[None]:
    """A part that fails leaves a shorter line, and never an empty one."""
    try:
        yield
    except (OSError, VeeryError):
        keeper.give_up()
    except Exception as error:
        from veery.store.logs import log_crash

        keeper.give_up()
        log_crash(error)
