"""Gives the demo's home its projects and its past. It runs in the sandbox's environment."""

import subprocess

from veery.config.keys import worktrees
from veery.config.settings import Settings
from veery.demo.past import write_conversations
from veery.demo.projects import CHECK, PROJECTS
from veery.system import files, paths
from veery.worktrees.approvals import approved_command


def main() -> None:
    code = f"{paths.home()}/code"
    for project, contents in PROJECTS.items():
        folder = f"{code}/{project}"
        for name, text in contents.items():
            files.write_atomic(f"{folder}/{name}", text.encode(), mode=0o644)
        start = "git init -q && git add . && git commit -qm Start"
        subprocess.run(["/bin/sh", "-c", start], cwd=folder, check=True)
        approved_command(worktrees.CHECK, Settings.load(folder), folder, [CHECK])
    write_conversations(code)


if __name__ == "__main__":
    main()
