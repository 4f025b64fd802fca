"""Takes each installed agent program through one turn, in a throw-away home.

The report is for a bug report as it is: it has no path, name or setting of the user's.
"""

import os
import platform
import re
import sys
from collections.abc import Callable, Iterator, Sequence

from veery import __version__
from veery.agents import PROGRAMS, role
from veery.agents.scripted import ScriptedApi, say
from veery.config.settings import Settings
from veery.diagnose import environment, tested
from veery.diagnose.finding import Finding, Status
from veery.install.request import Program, find_programs
from veery.model import loose
from veery.model.errors import UnknownProgram, VeeryError, Warn
from veery.model.loose import Json
from veery.model.text import one_line
from veery.system import paths, programs
from veery.system.scratch import Scratch, scratch_home

_FILE, _REPLY = "trial-file", "The trial is over."
_PATIENCE = ("--timeout", "60")
_SCREEN_ROWS = 25
# Whatever a program would fetch or report goes to a port on which nothing listens.
_NO_NETWORK = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:1")
_NO_NETWORK["NO_PROXY"] = "127.0.0.1,localhost"


def examine(names: Sequence[str], report: Warn) -> list[tuple[str, Finding]]:
    for name in set(names) - set(PROGRAMS):
        raise UnknownProgram(name, PROGRAMS)
    found = find_programs(Settings.load(), list(names))
    chosen = {name: each for name, each in found.items() if each.found.executable}
    if not chosen or set(names) - set(chosen):
        missing = ", ".join(name for name in names if name not in chosen) or "no agent program"
        cause = f"{missing} is{' not' * bool(names)} on PATH"
        raise VeeryError(cause, "Install one. `veery demo` needs none.", code="not_installed")
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    own = Finding(Status.OK, f"veery {__version__}, Python {sys.version.split()[0]}, {system}")
    findings = [("versions", each) for each in (own, *environment.tools())]
    for name, program in chosen.items():
        report(f"trying {program.installer.title}…")
        with scratch_home("trial") as scratch, ScriptedApi() as api:
            findings.append(("live", _Trial(name, program, scratch, api).finding()))
        findings += [("live", each._replace(fix="")) for each in tested.remarks(name, program)]
    return findings


class _Trial:
    def __init__(self, name: str, program: Program, scratch: Scratch, api: ScriptedApi) -> None:
        self._name, self._program, self._scratch, self._api = name, program, scratch, api
        self._project = os.path.join(scratch.home, "shop")
        self._last: Json = {}  # what veery has said last

    def finding(self) -> Finding:
        steps: dict[str, Callable[[], bool]] = {
            "set up the hook": self._set_up,
            "start it with a prompt": self._start,
            "see its permission dialog": self._asks,
            "allow the command": self._allow,
            "read its reply": self._replies,
        }
        more = {"hear its hook": self._has_hooks, "count its tokens": self._has_tokens}
        works: dict[str, bool | None] = dict.fromkeys(steps | more)
        evidence: list[str] = []
        for step, attempt in (steps | more).items():
            works[step] = attempt()
            if not works[step]:
                evidence = evidence or [self._anonymous(line) for line in self._evidence()]
                if step in steps:  # those after it build on it
                    break
        version = self._program.found.version
        title = f"{self._program.installer.title} {version}".strip()
        words = {True: "works", False: "FAILS", None: "not tried"}
        details = [f"{words[result]}: {step}" for step, result in works.items()] + evidence
        data = {"program": self._name, "version": version or None, "works": works}
        if all(works.values()):
            return Finding(Status.OK, f"{title} works", "", details, data)
        failed = " or ".join(step for step, result in works.items() if result is False)
        fix = "Upgrade veery. If that does not help, send this output with a bug report."
        return Finding(Status.BROKEN, f"with {title}, veery cannot {failed}", fix, details, data)

    def _veery(self, command: str, *arguments: str) -> Json:
        try:
            words = programs.veery_command(command, "--json", *arguments)
            done = self._scratch.run(*words, cwd=self._project)
        except VeeryError as error:
            self._last = {"error": {"message": error.cause}}
        else:
            crash = {"error": {"message": done.err}}
            self._last = next(loose.objects([os.fsencode(done.out)]), crash)
        return self._last

    def _wait(self) -> Json:
        return next(iter(loose.tables(self._veery("wait", "w", *_PATIENCE), "agents")), {})

    def _set_up(self) -> bool:
        stage = role(self._name, "rehearsal").stage(self._api.url, self._project)
        stage.write(self._scratch.home)
        folders = [os.path.dirname(self._program.found.executable), *os.get_exec_path()]
        path = os.pathsep.join([f"{self._scratch.home}/bin", *folders])
        self._scratch.env |= {"LANG": "C.UTF-8", **_NO_NETWORK, **stage.env, "PATH": path}
        self._scratch.write(".config/veery/config.toml", "notify.channels = []\n")
        self._scratch.run("git", "init", self._project)
        self._scratch.run("git", "commit", "--allow-empty", "-m", "Start", cwd=self._project)
        return "error" not in self._veery("setup", "--yes", "--agent", self._name)

    def _start(self) -> bool:
        call = role(self._name, "rehearsal").shell(f"touch {_FILE}", self._program.found.version)
        prompt = self._api.script(call, say(_REPLY))
        if "error" in self._veery("spawn", "w", "--agent", self._name, "--prompt", prompt):
            return False
        if self._wait().get("reason") == "startup":  # whether to trust the hook
            self._veery("answer", "w", "allow")
            self._wait()
        return bool(self._api.turns)

    def _asks(self) -> bool:
        agent = self._wait()
        return agent.get("reason") == "permission" and _FILE in loose.text(agent, "detail")

    def _allow(self) -> bool:
        return (
            "error" not in self._veery("answer", "w", "allow")
            and self._wait().get("outcome") == "done"
            and os.path.exists(os.path.join(self._project, _FILE))
        )

    def _replies(self) -> bool:
        return self._veery("reply", "w").get("reply") == _REPLY

    def _has_hooks(self) -> bool:
        rows = loose.tables(self._veery("why", "w"), "evidence")
        return any(row.get("source") == "hooks" and row.get("state") for row in rows)

    def _has_tokens(self) -> bool:
        return bool(loose.table(self._veery("usage"), "totals").get("output_tokens"))

    def _evidence(self) -> Iterator[str]:
        if error := loose.text(loose.table(self._last, "error"), "message"):
            yield f"veery said: {one_line(error)}"
        agent = self._veery("status", "w")
        if state := [
            loose.text(agent, key) for key in ("state", "reason", "detail") if agent.get(key)
        ]:
            yield f"its state: {', '.join(state)}"
        shown = self._scratch.run(*programs.veery_command("logs", "w", "--screen")).out
        rows = [row for row in shown.splitlines() if re.search(r"\w", row)]
        yield from (f"| {row}" for row in rows[-_SCREEN_ROWS:])

    def _anonymous(self, line: str) -> str:
        """A program that fails to start can name the place where it is installed."""
        line = line.replace(self._scratch.home, "~")
        line = re.sub(rf"{re.escape(paths.home().rstrip('/') or '//')}\b", "$HOME", line)
        return re.sub(rf"\b{re.escape(platform.node() or '//')}\b", "HOST", line)
