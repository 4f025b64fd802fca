"""Joining a team, and leaving it."""

import getpass
import os
import shutil
import socket
from collections.abc import Sequence

from veery.config.keys.sharing import TEAM_BRANCH
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.errors import Refused, UsageError, VeeryError, Warn, ignore
from veery.sharing import mirror, store, worktrees
from veery.sharing.team import membership, own_file, sync, transport
from veery.sharing.team.membership import Membership
from veery.system.git import Git

_MAX_NAME = 80


def propose_team(
    place: Checkout, name: str | None, remote: str, branch: str, warn: Warn = ignore
) -> Membership:
    """The membership that joining would make. What is not given stays, or gets its default."""
    git = Git(worktrees.require_git(place).worktree)
    before = membership.load(place.repository, warn)
    if name is None:
        name = before.name if before else _default_name()
    _check_name(name)
    remote = _remote(git, remote or (before.remote if before else ""))
    branch = branch or (before.branch if before else Settings.load(place.worktree).get(TEAM_BRANCH))
    if branch.startswith("-") or git.attempt("check-ref-format", f"refs/heads/{branch}").code:
        raise UsageError(f"{branch!r} is no name for a branch")
    if any(each.branch == branch for each in worktrees.of(place)):
        raise Refused(f"the branch {branch} is checked out", "Pick an unused one with --branch.")
    url = own_file.public_url(git.line("config", "--get", f"remote.{remote}.url"))
    for other, joined in membership.everywhere(warn):
        same = (joined.name, joined.url, joined.branch) == (name, url, branch)
        if same and other.common_dir != place.common_dir:
            raise UsageError(
                f"the clone in {other.project_path} is in this team as {name} already",
                "Give this one a name of its own with --name.",
            )
    return Membership(name, remote, branch, url, place.worktree)


def _default_name() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = str(os.getuid())
    return f"{user}@{socket.gethostname().partition('.')[0]}".replace("\\", "-")[:_MAX_NAME]


def _check_name(name: str) -> None:
    usable = name.isprintable() and name == name.strip() and not {"/", "\\"} & set(name)
    if not (usable and 0 < len(name) <= _MAX_NAME) or name.startswith("."):
        raise UsageError(
            f"{name!r} cannot be a member's name",
            f"Give --name up to {_MAX_NAME} characters, with no slash and no dot at the start.",
        )


def _remote(git: Git, wanted: str) -> str:
    remotes = git.run("remote").split()
    if not remotes:
        raise VeeryError("this repository has no remote", "Add one with `git remote add`.")
    wanted = wanted or (remotes[0] if len(remotes) == 1 else "origin")
    if wanted not in remotes:
        raise UsageError(
            f"this repository has no remote {wanted!r}",
            f"Pick one with --remote: {', '.join(remotes)}.",
        )
    return wanted


def join(place: Checkout, joined: Membership, agents: Sequence[Agent], warn: Warn) -> None:
    """Join the team. If the remote is out of reach, the next sync catches up."""
    repository = place.repository
    failure = None
    with store.locked(repository, store.TEAM, sync.LOCK_TIMEOUT_S):
        before = membership.load(repository, warn)
        try:
            transport.Branch(place, joined).fetch()  # refuses a branch that is not a team's
        except Refused:
            raise
        except VeeryError as error:
            failure = error
        if before and (before.name, before.remote, before.branch) != joined[:3]:
            _withdraw(place, before, warn)
        store.write(repository, store.JOINED, joined._asdict())
    mirror.opt_in(place, warn)
    mirror.write_due(warn)
    try:
        if failure:
            raise failure
        sync.sync(place, agents, warn)
    except VeeryError as error:
        warn(f"nothing is shared yet: {error.cause}. {error.fix}".strip())


def leave(place: Checkout, warn: Warn) -> Membership | None:
    """Leave the team, and return the membership that has ended, if there was one."""
    repository = place.repository
    with store.locked(repository, store.TEAM, sync.LOCK_TIMEOUT_S):
        if joined := membership.load(repository, warn):
            store.remove(repository, store.JOINED)
            _withdraw(place, joined, warn)
    return joined


def _withdraw(place: Checkout, joined: Membership, warn: Warn) -> None:
    try:
        sync.withdraw(place, joined)
    except VeeryError as error:
        warn(
            f"the file of {joined.name} is still on the branch {joined.branch}: {error.cause}. "
            "To remove it, join under that name and leave again once the remote answers."
        )
    for kind in (store.TEAM, store.URGENT, store.OVERLAPS):
        store.remove(place.repository, kind)
    shutil.rmtree(transport.folder(place), ignore_errors=True)
