import pytest

from veery.config.settings import Settings
from veery.system.checkout import locate
from veery.worktrees import create


@pytest.fixture
def shop(box):
    """A repository that ignores the usual things, and has its `.env` copied into worktrees."""
    repository = box.repository()
    (repository / ".gitignore").write_text(".env\n*.log\nnode_modules/\n__pycache__/\nlocal/\n")
    (repository / ".veery.toml").write_text('[worktree]\ncopy = [".env", "local", "notes.*"]\n')
    box.run("sh", "-c", "git add . && git commit -qm settings")
    (repository / "local").mkdir()
    for name in (".env", "local/key", "notes.txt"):
        (repository / name).write_text("copied\n")
    return repository


@pytest.fixture
def tree(shop):
    """The path of a worktree as `spawn tax --worktree` makes it, without the worker."""
    plan = create.examine(
        locate(str(shop)), "tax", "", settings := Settings.load(str(shop)), True, ()
    )
    return create.create(create.with_folder(plan, "tax", settings)).path


@pytest.fixture
def sh(box):
    """Runs a script, in which `save FILE TEXT` commits a file."""
    save = 'save() { echo "$2" >"$1" && git add "$1" && git commit -qm "Write $1"; }\n'
    return lambda script, cwd=None: box.run("sh", "-ec", save + script, cwd=cwd).stdout.strip()


@pytest.fixture
def check(box, shop):
    """Sets the project's check, with further lines for `[worktree]`, in a commit of the base."""

    def check(command, more=""):
        (shop / ".veery.toml").write_text(f"[worktree]\ncheck = '''{command}'''\n{more}\n")
        box.git("commit", "-qm", "Check", ".veery.toml")

    return check


@pytest.fixture
def task(crew, shop):
    """A worker that has run a script in a worktree of its own. Returns that folder."""
    return lambda name, script=":": crew.finished(name, "--worktree", "--yes", script=script)["cwd"]
