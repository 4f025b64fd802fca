"""Pushes, never by force, and opens pull requests with the user's `gh`."""

import os
from collections.abc import Sequence

from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.git_state import CheckState, PullRequest
from veery.model.loose import Json
from veery.system import programs
from veery.system.git import SLOW_S, Git, environment, without_credentials

_FIELDS = "number,url,state,statusCheckRollup"
_GH_TIMEOUT_S = 60.0
_GOOD = ("SUCCESS", "NEUTRAL", "SKIPPED")
_UNDECIDED = ("", "PENDING", "EXPECTED")


def remote_for(git: Git, *branches: str) -> str:
    """The remote that git would push the first of these to, or else the next."""
    own, *others = ([f"branch.{name}.pushRemote", f"branch.{name}.remote"] for name in branches)
    keys = [own[0], "remote.pushDefault", own[1], *(key for pair in others for key in pair)]
    remotes = git.run("remote").split()
    named = (*map(git.config, keys), "origin", *(remotes if len(remotes) == 1 else ()))
    if remote := next((name for name in named if name in remotes), ""):
        return remote
    fix = "Add one with `git remote add`, or set remote.pushDefault."
    raise VeeryError(f"{branches[0]} has no remote to be pushed to", fix, code="not_pushed")


def push_base(git: Git, branch: str, commit: str) -> None:
    """To its upstream, if that is on the remote that it is pushed to. Does nothing twice."""
    remote, name = remote_for(git, branch), branch
    if git.config(f"branch.{branch}.remote") == remote:
        name = git.config(f"branch.{branch}.merge").removeprefix("refs/heads/") or branch
    known = git.commit(f"refs/remotes/{remote}/{name}")
    if known in (None, commit) or git.merge_base(commit, str(known)) != commit:
        push(git, remote, name, commit)


def push(git: Git, remote: str, branch: str, commit: str) -> None:
    options = ("--quiet", "--recurse-submodules=check", "--", remote)
    done = git.attempt("push", *options, f"{commit}:refs/heads/{branch}", timeout_s=SLOW_S)
    if done.code:
        cause = f"{branch} was not pushed to {remote}:\n{done.err.strip()}"
        raise VeeryError(cause, "Put that right, and run this again.", code="not_pushed")


def _gh(folder: str, *arguments: str, stdin: str = "") -> programs.Finished:
    quiet = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "CLICOLOR_FORCE": "0"}
    env = environment() | quiet | {"GH_FORCE_TTY": ""}
    return programs.run(
        ["gh", *arguments], timeout_s=_GH_TIMEOUT_S, stdin=os.fsencode(stdin), cwd=folder, env=env
    )


def _require(done: programs.Finished, what: str) -> str:
    if done.code:
        raise VeeryError(
            f"gh could not {what}: {without_credentials(done.err.strip())}", code="gh_failed"
        )
    return done.out


def require_gh(folder: str) -> None:
    """Raises if gh is missing, logged out, or knows no such repository."""
    _require(_gh(folder, "repo", "view", "--json", "name"), "find the repository")


def open_pull_request(
    git: Git, remote: str, branch: str, base: str, title: str, body: str
) -> PullRequest:
    """For a branch that is pushed. If one is open for it already, that is returned."""
    git.run("config", f"branch.{branch}.remote", remote)  # by which gh finds a branch in a fork
    git.run("config", f"branch.{branch}.merge", f"refs/heads/{branch}")
    known = _gh(git.folder, "pr", "view", "--json", _FIELDS)
    if not known.code and (found := _parse(known.out)).state == "open":
        return found
    options = (f"--base={base}", f"--title={title}", "--body-file=-")
    said = _require(_gh(git.folder, "pr", "create", *options, stdin=body), "open the pull request")
    return pull_request(git.folder, said.strip().rpartition("\n")[2])


def pull_request(folder: str, url: str) -> PullRequest:
    return _parse(_require(_gh(folder, "pr", "view", "--json", _FIELDS, "--", url), f"read {url}"))


def _parse(text: str) -> PullRequest:
    try:
        fields = loose.parse_object(os.fsencode(text))
    except ValueError:
        raise VeeryError("the answer of gh is not JSON", code="gh_failed") from None
    return PullRequest(
        int(loose.number(fields, "number") or 0),
        loose.text(fields, "url"),
        loose.text(fields, "state").lower(),
        overall(loose.tables(fields, "statusCheckRollup")),
    )


def overall(checks: Sequence[Json]) -> CheckState | None:
    """A check run has a `conclusion` once it has ended, and a commit status has a `state`."""
    results = {loose.text(one, "conclusion") or loose.text(one, "state") for one in checks}
    if results - {*_GOOD, *_UNDECIDED}:
        return CheckState.FAILED
    if results - {*_GOOD}:
        return CheckState.RUNNING
    return CheckState.PASSED if results else None
