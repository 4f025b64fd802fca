"""Seeded random histories on real git, with the rules of merging checked after each step.

What a landing should give comes from `git merge` itself, in a repository of its own, where a graft
makes each earlier squash a real merge.
"""

import contextlib
import io
import itertools
import os
import random
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import ClassVar

from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox, until
from veery.cli.main import main

CHECK = "! { ls | grep -q ^red && ls | grep -q ^blue; }"  # each passes alone
MODES = ([], ["--squash"], ["--squash"], ["--rebase"])
EVERYTHING = """git symbolic-ref -q HEAD; git rev-parse HEAD; git for-each-ref; git ls-files -s
git status --porcelain; git diff; git ls-files -oz | xargs -0r cat"""
CONFLICT = None


class History:
    STEPS: ClassVar = {
        "spawn": 3,
        "edit": 14,
        "commit": 9,
        "amend": 1,
        "reset": 1,
        "detour": 0.5,
        "merge_base_in": 2,
        "move_worktree": 0.4,
        "user_commits": 4,
        "user_edits": 1,
        "user_switches": 0.8,
        "user_renames_base": 0.4,
        "user_resets_base": 0.4,
        "user_rewords": 0.7,
        "user_squashes": 0.7,
        "user_reverts": 0.5,
        "land": 8,
        "land_interrupted": 3,
        "land_two_at_once": 1.5,
        "delete": 0.7,
    }

    def __init__(self, box, chance):
        self.box, self.chance, self.serial = box, chance, itertools.count()
        self.home, self.base, self.trees, self.grafts = box.repository(), "main", {}, {}
        self.reverted, self.former = set(), {}
        self.strayed = set()  # the worktrees in which a commit is on no branch
        for number in range(4):
            self._write_new(self.home / f"old{number}")
        box.configure(f"[worktree]\ncheck = '{CHECK}'\n")
        stop_watcher(box)
        self.sh("git add . && git commit -qm files && git init -q ../oracle")
        self.oracle = self.home.parent / "oracle"
        (self.oracle / ".git/objects/info/alternates").write_text(f"{self.home}/.git/objects\n")

    def sh(self, script, cwd=None, code=0, **options):
        return self.box.run("sh", "-c", script, cwd=cwd, code=code, **options).stdout.strip()

    def start(self, *words, signal_at=None):
        """Start veery in a fork. `signal_at` is a signal, after which program's start, how late."""
        log = self.box.root / f"said-{next(self.serial)}"
        if pid := os.fork():
            return pid, log
        code = 99
        with open(log, "w", buffering=1) as said:
            try:
                os.environ.clear()
                os.environ.update(self.box.env)
                os.chdir(self.home)
                signal.signal(signal.SIGINT, signal.default_int_handler)
                sys.stdin, sys.stdout, sys.stderr = io.StringIO(), said, said
                if signal_at:
                    _send_later(*signal_at)
                code = main(list(words))
            except KeyboardInterrupt:
                code = 130
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(code)

    def finish(self, started):
        code = os.waitstatus_to_exitcode(os.waitpid(started[0], 0)[1])
        self.said = started[1].read_text()
        assert code != 99 and "a bug in veery" not in self.said, self.said
        return code

    def veery(self, *words, **how):
        return self.finish(self.start(*words, **how))

    # What agents and the user do.

    def _write_new(self, file):
        file.write_text("".join(f"line {next(self.serial)}\n" for _ in range(12)))

    def _change(self, folder):
        present = sorted(file for file in folder.iterdir() if file.name[0] != ".")
        kind, file = self.chance.random(), self.chance.choice(present)
        if kind < 0.3 or len(present) < 3:
            colour = self.chance.choice(["red", "blue", *["new"] * 6])
            self._write_new(folder / f"{colour}{next(self.serial)}")
        elif kind < 0.5:
            max(present, key=lambda one: int(one.name.lstrip("abcdeilmnoprtuvwy.") or 0)).unlink()
        elif kind < 0.57:
            file.rename(folder / f"moved{next(self.serial)}")
        else:
            lines = file.read_text().splitlines(keepends=True)
            lines[self.chance.randrange(len(lines))] = f"line {next(self.serial)}\n"
            file.write_text("".join(lines))

    def _any(self):
        return self.chance.choice(sorted(self.trees))

    def _on_base(self):
        self.sh(f"git reset -q --hard && git clean -qfd && git checkout -q {self.base}")

    def _tip(self):
        return self.sh(f"git rev-parse {self.base}")

    def spawn(self):
        name = f"w{next(self.serial)}"
        assert self.veery("spawn", name, "--worktree", "--base", self.base, "--", "true") == 0
        assert self.veery("wait", name) == 0
        (self.trees[name],) = (self.box.home / ".local/share/veery/worktrees").glob(f"*/{name}")

    def edit(self):
        self._change(self.trees[self._any()])

    def commit(self, how=""):
        self._change(tree := self.trees[self._any()])
        self.sh(f"git add -A && git commit -q --allow-empty -m c{next(self.serial)} {how}", tree)

    def amend(self):
        self.commit("--amend")

    def reset(self):
        how = self.chance.choice(["--hard", "--soft"])
        self.sh(f"git reset -q {how} HEAD~", self.trees[self._any()], code=None)

    def detour(self):
        lost = f"git commit -q --allow-empty --only -m lost{next(self.serial)}"
        self.strayed.add(name := self._any())
        self.sh(f"git checkout -q --detach && {lost} && git checkout -q -", self.trees[name])

    def merge_base_in(self):
        tree = self.trees[self._any()]
        self.sh("git add -A; git commit -qm rest", tree, code=None)
        self.sh(f"git merge -q --no-ff --no-commit -X ours {self.base}", tree, code=None)
        if self.chance.random() < 0.4:
            self._change(tree)
        self.sh("git add -A; git commit -qm 'Merge the base'", tree, code=None)

    def move_worktree(self):
        name, place = self._any(), self.home.parent / f"place{next(self.serial)}"
        self.sh(f"git worktree move {self.trees[name]} {place}")
        self.trees[name] = place

    def user_commits(self):
        self._on_base()
        self._change(self.home)
        self.sh(f"git add -A && git commit -qm u{next(self.serial)}")

    def user_edits(self):
        self._change(self.home)

    def user_switches(self):
        self.sh(f"git checkout -qb side{next(self.serial)}")

    def user_renames_base(self):
        old, self.base = self.base, f"trunk{next(self.serial)}"
        self.sh(f"git branch -m {old} {self.base}")

    def user_resets_base(self):
        self._on_base()
        self.sh("git rev-parse -q --verify HEAD~2 && git reset -q --hard HEAD~", code=None)

    def user_rewords(self):
        self._on_base()
        if self.grafts.get(old := self._tip()) and not self.sh("git diff -M --summary HEAD~"):
            self.sh(f"git commit -q --amend -m better{next(self.serial)}")
            self.grafts[self._tip()] = [*self.grafts[old], old]

    def user_squashes(self):
        self._on_base()
        tip = self.sh("git rev-parse HEAD", self.trees[self._any()])
        fork = self.sh(f"git merge-base HEAD {tip}", code=None)
        if fork == self._tip() and self.sh(f"git diff --name-only HEAD {tip}"):
            self.sh(f"git merge -q --squash {tip} && git commit -qm 'By hand'")
            self.grafts[self._tip()] = [tip]

    def user_reverts(self):
        self._on_base()
        if self.sh("git log -1 --format=%s").startswith(("Squash", "By hand")):
            self.grafts.pop(self._tip(), None)
            self.reverted.add(self._tip())
            self.sh("git revert --no-edit HEAD")

    # What veery does.

    def _work(self, name):
        """A commit of all that the worktree holds."""
        index = {"GIT_INDEX_FILE": str(self.box.root / f"index{next(self.serial)}")}
        script = "git add -A && git commit-tree -m work -p HEAD $(git write-tree)"
        work = self.sh(script, self.trees[name], env=index)
        self.former[work] = " ".join(self._reflog(name))
        return work

    def _graft(self, grafts):
        lines = (
            " ".join([commit, *self.sh(f"git rev-parse {commit}^@").split(), *more]) + "\n"
            for commit, more in grafts.items()
        )
        (self.oracle / ".git/info/grafts").write_text("".join(lines))

    def _merged(self, base, work):
        """The commit of the merge and whether it passes the check, or CONFLICT."""
        self._graft(self.grafts)
        self._graft(self._alike(base, work) | self.grafts)
        script = f"git reset -q --hard; git checkout -qf {base} && git merge -q --no-edit {work}"
        if self.box.run("sh", "-c", script, cwd=self.oracle, code=None).returncode:
            return CONFLICT
        passes = not self.box.run("sh", "-c", CHECK, cwd=self.oracle, code=None).returncode
        return self.sh("git rev-parse HEAD", self.oracle), passes

    def _alike(self, base, work):
        """A commit of the base with just the files of one of the branch counts as its squash.

        It does not if that one descends from it through a known squash: history would be a loop.
        """
        git = f"GIT_GRAFT_FILE=none git -C {self.oracle}"
        log = f"{git} log --reverse --format='%T %H'"
        # Of several with the same files, one that is still on the branch counts.
        ever = self.sh(f"{log} {base}..{work} {self.former[work]}; {log} {base}..{work}")
        own = {line[:40]: line.split()[1] for line in ever.splitlines()}
        landed = map(str.split, self.sh(f"{log} --no-merges {work}..{base}").splitlines())
        return {
            commit: [own[tree]]
            for tree, commit in landed
            if tree in own and commit not in self.reverted
            if self.sh(f"{git} rev-list {own[tree]}..{commit}") == commit
            if self.sh(f"git rev-list {own[tree]}..{commit}", self.oracle)
        }

    def _tree(self, commit):
        return self.sh(f"git rev-parse {commit}^{{tree}}", self.oracle)

    def _command(self, name):
        mode = self.chance.choice(MODES)
        if self.chance.random() < 0.45:
            return ["merge", name, "--commit", f"Squash {next(self.serial)}", *mode]
        return ["land", name, *mode, *["--keep"] * (self.chance.random() < 0.7)]

    def _state(self, name):
        return self.sh(EVERYTHING, code=None), self.sh(EVERYTHING, self.trees[name], code=None)

    def _users_own(self):
        edited = self.sh("git ls-files -mo").split()
        files = {n: (self.home / n).exists() and (self.home / n).read_text() for n in edited}
        others = self.sh("git for-each-ref 'refs/heads/side*'")
        return {name: text for name, text in files.items() if text}, others

    def land(self, interruption=None):
        words = self._command(name := self._any())
        old, work, before, own = self._tip(), self._work(name), self._state(name), self._users_own()
        expected, reflog = self._merged(old, work), self._reflog(name)
        if interruption:
            code = self.veery(*words, signal_at=interruption)
            if code == -signal.SIGKILL:
                until(lambda: not self.box.processes(), "the end of what it had started")
                before = None
            else:
                self.check()
                assert self._tip() != old or words[0] == "land" or self._state(name) == before
        code = self.veery(*words)
        assert self._users_own() == own, "the user's work was touched"
        if not self._has_landed(name, code):
            self._check_refusal(words, expected, old, work, before)
        else:
            self._check_landed(words, expected, old)
            self._after_landing(name, old, work, reflog)

    def _has_landed(self, name, code):
        stays = name in self.strayed and "not cleaned up" in self.said and "no branch" in self.said
        assert code in (0, 4) or (code == 1 and stays and self.trees[name].exists()), self.said
        return code != 4

    def land_interrupted(self):
        number = self.chance.choice([signal.SIGINT, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
        self.land((number, self.chance.randrange(1, 75), self.chance.random() * 0.006))

    def _check_refusal(self, words, expected, old, work, before):
        name, said = words[1], self.said
        assert self._tip() == old, said
        assert self._tree(self._work(name)) == self._tree(work), "the worktree's files have changed"
        assert words[0] == "land" or before in (None, self._state(name)), "a refusal changed it"
        is_dirty = self.sh("git status --porcelain")
        assert (
            ("conflict with" in said and (expected is CONFLICT or "--rebase" in words))
            or ("no history in common" in said and expected is CONFLICT)
            or ("would not give" in said and "--rebase" in words)
            or ("the check failed" in said and expected and not expected[1])
            or ("cannot be moved" in said and is_dirty)
            or (
                "nothing to land" in said
                and expected
                and self._tree(expected[0]) == self._tree(old)
            )
        ), f"refused without cause: {said}"

    def _check_landed(self, words, expected, old):
        new = self._tip()
        assert expected is not CONFLICT, f"it landed in spite of a conflict: {self.said}"
        assert self._tree(new) == self._tree(expected[0]), f"not the merge: {words} {self.said}"
        assert self.sh(f"git merge-base {old} {new}") == old, "the base has lost commits"
        assert words[0] == "merge" or new == old or expected[1], "it landed, and fails the check"

    def _after_landing(self, name, old, work, reflog):
        new, tree = self._tip(), self.trees[name]
        if not tree.exists():
            self._check_kept(self.trees.pop(name), work, reflog)
            if self.sh(f"git branch --list {name}"):  # its commits undo each other, or only merge
                assert new == old and not self.sh(f"git diff {new}...{name}"), "its branch was left"
            assert self.veery("clean", name) == 3, "its worker was left"
        elif new != old and (tip := self.sh("git rev-parse HEAD", tree)) != self.sh(
            f"git merge-base {name} {new}"
        ):
            self.grafts[new] = [tip]

    def land_two_at_once(self):
        self._on_base()
        names, old = self.chance.sample(sorted(self.trees), 2), self._tip()
        works = {name: self._work(name) for name in names}
        reflogs = {name: self._reflog(name) for name in names}
        allowed, landed = set(), set()
        for order in (names, names[::-1]):
            tip = old
            for name in order:
                merged = self._merged(tip, works[name])
                if merged and (merged[1] or self._tree(merged[0]) == self._tree(tip)):
                    tip = merged[0]
            allowed.add(self._tree(tip))
        started = [self.start("land", name) for name in names]
        for name, each in zip(names, started, strict=True):
            code = self.finish(each)
            landed |= {name} if self._has_landed(name, code) and not code else set()
        assert self._tree(self._tip()) in allowed, "neither order gives that"
        for name in landed:
            self._check_kept(self.trees.pop(name), works[name], reflogs[name])

    def delete(self):
        name = self._any()
        work, reflog = self._work(name), self._reflog(name)
        assert self.veery("delete", name, "--force") == 0, self.said
        self._check_kept(self.trees.pop(name), work, reflog)

    def _reflog(self, name):
        return set(self.sh("git rev-list -g HEAD", self.trees[name]).split())

    def _check_kept(self, folder, work, reflog):
        assert not folder.exists()
        kept = self.sh("git log --glob=refs/veery --branches --format='%H %T'").split()
        assert reflog | {self._tree(work)} <= set(kept), "something has gone with the worktree"

    def check(self):
        """What must hold after every step."""
        git_dir = self.home / ".git"
        halves = ("*.lock", "MERGE_HEAD", "rebase-*", "worktrees/veery-check-*")
        left = [str(path) for pattern in halves for path in git_dir.rglob(pattern)]
        assert not left, f"left behind: {left}"

    def possible_steps(self):
        needs = {"spawn": len(self.trees) < 3, "land_two_at_once": len(self.trees) > 1}
        return {s: weight for s, weight in self.STEPS.items() if needs.get(s, bool(self.trees))}


def _send_later(number, after_programs, delay_s):
    left = itertools.count(after_programs - 1, -1)

    def hook(event, _):
        if event == "subprocess.Popen" and next(left) == 0:
            threading.Timer(delay_s, os.kill, (os.getpid(), number)).start()

    sys.addaudithook(hook)


def play(steps, seed, per_history=100, within="/tmp"):
    """Yields the name of each step. A broken rule raises, with the seed of its history."""
    for first in range(0, steps, per_history):
        with Sandbox(within=within) as box, contextlib.chdir(Path(box.home)):
            history, done = History(box, random.Random(f"{seed} {first}")), []
            for _ in range(min(per_history, steps - first)):
                weights = history.possible_steps()
                done += history.chance.choices(list(weights), list(weights.values()))
                try:
                    getattr(history, done[-1])()
                    history.check()
                except AssertionError as error:
                    graph = history.sh("git log --graph --oneline --branches --name-status -40")
                    error.add_note(f"seed {seed}, from step {first}: {done}\n{graph}")
                    raise
                yield done[-1]
