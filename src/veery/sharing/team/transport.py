"""The team's branch, as seen from a bare repository of veery's own in the state folder."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.model.errors import Refused, VeeryError
from veery.model.text import one_line
from veery.sharing.team.membership import Membership
from veery.system import files, paths
from veery.system.git import IDENTITY, Git

MAX_COMMITS = 200
_FOLDER = "members"
_TIP = "refs/heads/tip"
_GIT_TIMEOUT_S = 20.0
# All that is taken over from the project's configuration: how to reach the remote and log in.
_ACCESS = r"(credential|http|ssh|protocol|safe)\.|core\.(sshcommand|gitproxy)$"
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}


class Unreachable(VeeryError):
    pass


class Entry(NamedTuple):
    mode: str
    kind: str
    id: str
    size: int = 0


class Tip(NamedTuple):
    commit: str | None  # None while there is no such branch
    files: dict[str, Entry]  # in `members/`
    beside: dict[str, Entry]


def folder(place: Checkout) -> str:
    return paths.state("team", f"{paths.key(place.repository)}.git")


def _address(place: Checkout, remote: str, *options: str) -> str:
    done = Git(place.worktree).attempt("remote", "get-url", *options, "--", remote)
    if done.code:
        raise Unreachable(f"the repository has no remote {remote!r}", "Add it, or join anew.")
    url = done.out.removesuffix("\n")
    is_folder = ":" not in url.partition("/")[0]
    return os.path.join(place.project_path, os.path.expanduser(url)) if is_folder else url


class Branch:
    def __init__(self, place: Checkout, joined: Membership) -> None:
        self._joined, self._ref = joined, f"refs/heads/{joined.branch}"
        rows = [row.partition("\n") for row in Git(place.worktree).fields("config", "-z", "--list")]
        config = [(key, value if parted else "true") for key, parted, value in rows]
        # By the environment, so that no credential is written down or shows among the arguments.
        settings = [
            *((key, value) for key, value in config if re.match(_ACCESS, key)),
            ("remote.team.url", _address(place, joined.remote)),
            ("remote.team.pushurl", _address(place, joined.remote, "--push")),
            ("gc.autoDetach", "false"),
        ]
        env = {**_ENVIRONMENT, **IDENTITY, "GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        private = folder(place)
        self._git = Git(private, env | {"GIT_DIR": private})
        if not os.path.isdir(f"{private}/objects"):
            files.make_folder(private)
            hashing = dict(config).get("extensions.objectformat", "sha1")
            self._git.run("init", "--bare", "--quiet", "--template=", f"--object-format={hashing}")
        files.remove(f"{private}/{_TIP}.lock")  # of a killed fetch: only one runs at a time

    def _unreachable(self, verb: str, said: str) -> Unreachable:
        lines = [line for line in said.splitlines() if not line.startswith(("hint:", "To "))]
        cause = one_line(" ".join(lines[:2]).removeprefix("fatal: "))
        remote = self._joined.remote
        fix = f"`git {verb} {remote}` must work without a question."
        return Unreachable(f"git cannot {verb}, with the remote {remote}: {cause}", fix)

    def fetch(self) -> Tip:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head")
        done = self._git.attempt(
            "fetch", *options, "team", f"+{self._ref}:{_TIP}", timeout_s=_GIT_TIMEOUT_S
        )
        if "couldn't find remote ref" in done.err:
            return Tip(None, {}, {})
        if done.code:
            raise self._unreachable("fetch", done.err)
        commit = self._git.line("rev-parse", _TIP)
        beside = self._entries(commit)
        inner = beside.pop(_FOLDER, None)
        is_teams = inner.kind == "tree" if inner else not beside
        if not is_teams or not all(name.startswith(("README", ".")) for name in beside):
            raise Refused(
                f"the branch {self._joined.branch} of {self._joined.remote} holds other files",
                "Pick an unused one with `veery team join --branch NAME`.",
            )
        return Tip(commit, self._entries(inner.id) if inner else {}, beside)

    def _entries(self, tree: str) -> dict[str, Entry]:
        found = {}
        for row in self._git.fields("ls-tree", "-z", "--long", tree):
            about, _, name = row.partition("\t")
            mode, kind, id, size = about.split()
            found[name] = Entry(mode, kind, id, int(size) if size.isdecimal() else 0)
        return found

    def read(self, entries: Sequence[Entry]) -> list[bytes]:
        if not entries:
            return []
        wanted = "".join(f"{entry.id}\n" for entry in entries).encode()
        data = os.fsencode(self._git.run("cat-file", "--batch", stdin=wanted))
        found, at = [], 0
        for entry in entries:
            at = data.index(b"\n", at) + 1
            found.append(data[at : at + entry.size])
            at += entry.size + 1
        return found

    def _tree(self, entries: Mapping[str, Entry]) -> str:
        rows = (f"{e.mode} {e.kind} {e.id}\t{name}\0" for name, e in entries.items())
        return self._git.line("mktree", "-z", "--missing", stdin=os.fsencode("".join(rows)))

    def push(self, tip: Tip, name: str, content: bytes | None) -> Unreachable | None:
        """Put one file on top of `tip`, or take it away. Returns the failure, if any."""
        listed = {other: entry for other, entry in tip.files.items() if other != name}
        if content is not None:
            blob = self._git.line("hash-object", "-w", "--stdin", stdin=content)
            listed[name] = Entry("100644", "blob", blob)
        inner = {_FOLDER: Entry("040000", "tree", self._tree(listed))} if listed else {}
        parents: tuple[str, ...] = ()
        lease: tuple[str, ...] = ()
        if tip.commit and int(self._git.line("rev-list", "--count", tip.commit)) >= MAX_COMMITS:
            lease = (f"--force-with-lease={self._ref}:{tip.commit}",)
        elif tip.commit:
            parents = ("-p", tip.commit)
        message = f"{'Update' if content else 'Remove'} {_FOLDER}/{name} [skip ci]"
        tree = self._tree(tip.beside | inner)
        commit = self._git.line("commit-tree", "-m", message, *parents, tree)
        done = self._git.attempt(
            "push", "--quiet", *lease, "team", f"{commit}:{self._ref}", timeout_s=_GIT_TIMEOUT_S
        )
        return self._unreachable("push", done.err) if done.code else None
