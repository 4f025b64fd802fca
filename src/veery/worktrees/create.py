"""Makes a worktree, with the project's copied files and set-up."""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from veery.config.keys.workers import COPY, SETUP, SETUP_TIMEOUT, WORKTREE_ROOT
from veery.config.settings import Settings
from veery.model.checkout import Checkout
from veery.model.errors import TimedOut, UsageError, VeeryError, Warn
from veery.model.process import short_id
from veery.system import files, paths, programs
from veery.system.git import Git, environment
from veery.system.terminal import readable
from veery.worktrees import approvals, metadata

SLOW_GIT_S = 600.0  # for git commands that write a whole tree, or run the user's hooks


class Plan(NamedTuple):
    source: Checkout
    path: str
    branch: str
    is_new_branch: bool
    base: str  # a full ref, or a commit
    commit: str
    copy: tuple[str, ...]
    setup: str
    setup_timeout_s: float
    notes: tuple[str, ...] = ()


def plan(
    source: Checkout,
    name: str,
    branch: str,
    base: str,
    settings: Settings,
    setup: bool,
    approved: str | None,
) -> Plan:
    """Check all that can be known beforehand, and change nothing in the repository."""
    git = Git(source.worktree)
    if git.attempt("rev-parse", "--git-dir").code:
        raise VeeryError(f"{source.worktree} is in no git repository", "--worktree needs one.")
    if (commit := git.commit(base or "HEAD")) is None:
        if base:
            raise VeeryError(f"the base {base} is no branch, tag or commit of this repository")
        raise VeeryError("this repository has no commit to start a worktree from", "Commit first.")
    branch = branch or name
    with metadata.changing(source.project_path):
        is_new = _check_branch(git, branch, base)
    command = _approved_setup(source, settings, approved) if setup else ""
    return Plan(
        source,
        _free_path(source, name, settings),
        branch,
        is_new,
        full_name(git, base or "HEAD") or commit,
        commit,
        settings.get(COPY),
        command,
        settings.get(SETUP_TIMEOUT) * 60,
        () if is_new else (f"the branch {branch} exists already, and the worker goes on from it",),
    )


def full_name(git: Git, revision: str) -> str:
    """The ref that a revision stands for; empty if it is only a commit."""
    ask = ("rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options")
    name = git.attempt(*ask, revision).out.strip()
    return name if name.startswith("refs/") else ""


def _check_branch(git: Git, branch: str, base: str) -> bool:
    """Refuse a branch that cannot be used, and return whether it is new."""
    another = "Name another with --branch."
    if git.attempt("check-ref-format", "--branch", branch).out.removesuffix("\n") != branch:
        raise UsageError(f"{branch!r} cannot be the name of a branch", another)
    existing = git.run("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split("\n")
    for other in existing:
        if other.startswith(f"{branch}/") or (other and branch.startswith(f"{other}/")):
            raise VeeryError(f"git cannot have a branch {branch} beside {other}", another)
    for worktree in git.worktrees():
        if worktree.branch == branch:
            raise VeeryError(f"the branch {branch} is checked out in {worktree.path}", another)
    if branch in existing and base:
        raise VeeryError(f"the branch {branch} exists, so it cannot start from {base}", another)
    return branch not in existing


def _approved_setup(source: Checkout, settings: Settings, approved: str | None) -> str:
    """The set-up command. One from the user's own config needs no approval."""
    command, origin = settings.explain(SETUP)
    from_project = any(layer.of_project and layer.path == origin for layer in settings.layers)
    if command and from_project:
        approvals.require(source.project_path, command, approved)
    return command


def _free_path(source: Checkout, name: str, settings: Settings) -> str:
    usual = os.path.join(paths.xdg("XDG_DATA_HOME", ".local/share"), "veery", "worktrees")
    root = os.path.realpath(settings.get(WORKTREE_ROOT) or usual)
    if any(paths.is_within(root, tree) for tree in (source.worktree, source.project_path)):
        raise VeeryError(
            f"worktrees would go to {root}, which is inside the repository",
            f"Set worktree.root in {paths.config_file()} to a folder outside it.",
        )
    project = os.path.join(root, f"{source.project}-{short_id(source.project_path)[:4]}")
    files.make_folder(project)
    path = stem = os.path.join(project, re.sub(r"[^\w.-]", "-", name))
    for number in range(2, 10_000):
        with suppress(FileExistsError):
            os.mkdir(path)  # which claims it
            return path
        path = f"{stem}-{number}"
    raise VeeryError(f"{project} has too many worktrees named {name}")


def create(plan: Plan) -> Plan:
    """Make the worktree, and return the plan with its notes. A failure takes all of it back."""
    new = ["--no-track", "-b", plan.branch] if plan.is_new_branch else []
    start = plan.commit if plan.is_new_branch else plan.branch
    git, ours = Git(plan.source.worktree), False
    try:
        with metadata.changing(plan.source.project_path):
            ours = plan.is_new_branch and git.commit(f"refs/heads/{plan.branch}") is None
            git.run(
                "worktree", "add", "--quiet", *new, "--", plan.path, start, timeout_s=SLOW_GIT_S
            )
        skipped: list[str] = []
        copies = dict(_copy_files(plan, skipped.append))
        metadata.save(plan.path, metadata.Metadata(plan.base, plan.branch if ours else "", copies))
        if plan.setup:
            _run_setup(plan)
    except BaseException:
        roll_back(plan._replace(is_new_branch=ours))
        raise
    return plan._replace(notes=(*plan.notes, *skipped))


def roll_back(plan: Plan) -> None:
    """Remove a worktree in which no worker has run."""
    git = Git(plan.source.worktree)
    with suppress(VeeryError), metadata.changing(plan.source.project_path):
        git.attempt("worktree", "remove", "--force", "--", plan.path, timeout_s=SLOW_GIT_S)
        if plan.is_new_branch and git.commit(f"refs/heads/{plan.branch}") == plan.commit:
            git.attempt("branch", "-D", "--", plan.branch)
    for folder in (plan.path, os.path.dirname(plan.path)):
        with suppress(OSError):
            os.rmdir(folder)


def _copy_files(plan: Plan, skip: Warn) -> Iterator[tuple[str, str]]:
    """A project's file may be anybody's work, so nothing is read or written outside the trees."""
    source = plan.source.worktree
    for pattern in plan.copy:
        found = glob.glob(pattern, root_dir=source, recursive=True, include_hidden=True)
        if not found and not glob.has_magic(pattern):
            skip(f"{pattern} was not copied: it does not exist in {source}")
        for name in sorted(one for top in found for one in files_below(source, top)):
            origin, target = os.path.join(source, name), os.path.join(plan.path, name)
            inside = _is_inside(origin, source) and _is_inside(target, plan.path)
            if not inside:
                skip(f"{name} was not copied: it is outside the repository")
            elif ".git" not in name.split("/") and not os.path.lexists(target):
                os.makedirs(os.path.dirname(target), exist_ok=True)
                if os.path.islink(origin) and not paths.is_within(os.path.realpath(origin), source):
                    os.symlink(os.path.realpath(origin), target)
                elif os.path.isfile(origin):
                    shutil.copy2(origin, target)
                elif os.path.islink(origin):
                    os.symlink(os.readlink(origin), target)
                else:
                    continue
                yield name, metadata.fingerprint(target)


def _is_inside(path: str, tree: str) -> bool:
    return paths.is_within(os.path.realpath(os.path.dirname(path)), tree)


def files_below(root: str, name: str) -> Iterator[str]:
    """`name` itself, or all that it holds if it is a folder. Links are not followed."""
    name = os.path.normpath(name)
    path = os.path.join(root, name)
    if os.path.islink(path) or not os.path.isdir(path) or name.startswith(("/", "..")):
        yield name
    elif os.path.basename(name) != ".git":
        for entry in sorted(os.listdir(path)):
            yield from files_below(root, os.path.join(name, entry))


def _run_setup(plan: Plan) -> None:
    """Run the set-up into a file: a server that it leaves running would hold a pipe open."""
    env = environment() | {"VEERY_SOURCE_WORKTREE": plan.source.worktree, "PWD": plan.path}
    with tempfile.NamedTemporaryFile(prefix="veery-") as log:
        command = ["sh", "-c", 'exec sh -c "$1" >"$2" 2>&1', "sh", plan.setup, log.name]
        try:
            done = programs.run(command, timeout_s=plan.setup_timeout_s, cwd=plan.path, env=env)
            failure = f"failed with exit code {done.code}" if done.code else ""
        except TimedOut:
            failure = f"did not finish within {plan.setup_timeout_s / 60:g} minutes"
        if failure:
            log.seek(max(os.path.getsize(log.name) - (1 << 16), 0))
            said = "".join(f"  {line}\n" for line in readable(log.read())[-20:])
            raise VeeryError(
                f"the set-up command {failure}: {plan.setup}",
                f"{said}The worktree was removed again. --no-setup goes without the command.",
            )
