"""Fills the demo's home with projects, a past and workers. It runs in the sandbox's environment."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from veery.config.keys import worktrees
from veery.config.settings import Settings
from veery.demo.past import write_conversations
from veery.demo.projects import CHECK, PROJECTS
from veery.demo.scenarios import FOLLOW_UP, SCENARIOS, Scenario
from veery.model.errors import VeeryError
from veery.operations.send import send_later
from veery.operations.spawn import spawn
from veery.operations.targets import find_agent
from veery.system import files, paths
from veery.worktrees.approvals import approved_command


def _make_project(folder: str, contents: dict[str, str]) -> None:
    for name, text in contents.items():
        files.write_atomic(f"{folder}/{name}", text.encode(), mode=0o644)
    start = "git init -q && git add . && git commit -qm Start"
    subprocess.run(["/bin/sh", "-c", start], cwd=folder, check=True)
    approved_command(worktrees.CHECK, Settings.load(folder), folder, [CHECK])


def _spawn(scenario: Scenario, code: str) -> None:
    spawn(
        scenario.name,
        cwd=f"{code}/{scenario.project}",
        session=scenario.project,
        worktree=True,
        branch=scenario.branch,
        prompt=scenario.prompt,
        model=scenario.model,
        budget=scenario.budget,
        after=scenario.after,
        land=bool(scenario.after),
    )


def main() -> None:
    code = f"{paths.home()}/code"
    for project, contents in PROJECTS.items():
        _make_project(f"{code}/{project}", contents)
    write_conversations(code)
    with ThreadPoolExecutor(3) as pool:
        for waits in (False, True):
            some = (each for each in SCENARIOS if bool(each.after) is waits)
            list(pool.map(lambda each: _spawn(each, code), some))
    name, prompt = FOLLOW_UP
    send_later(find_agent(name), prompt)


if __name__ == "__main__":
    try:
        main()
    except VeeryError as error:
        sys.exit(error.cause)
