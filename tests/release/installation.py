"""veery installed as a package in a folder of its own, which an upgrade can replace."""

import io
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
from pathlib import Path

from tests.support.sandbox import require

RELEASE = "6dd1e2a"
CHECKOUT = Path(__file__).parents[2]


def unpack_release(folder):
    """The release's `src` and `pyproject.toml`, compiled."""
    command = ["git", "-c", "safe.directory=*", "archive", RELEASE, "src", "pyproject.toml"]
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True)
    require(archive.returncode == 0, f"the released commit {RELEASE} is not in this clone")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)
    return folder


class Installation:
    """A virtual environment that borrows the tests' dependencies."""

    def __init__(self, folder, source):
        venv.create(folder, symlinks=True)
        self.python, self.program = folder / "bin/python", folder / "bin/veery"
        (packages,) = folder.glob("lib/python*/site-packages")
        (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        self.package = packages / "veery"
        self.install(source)

    def install(self, source):
        """The package is a link, so that no live process sees half of an upgrade."""
        link = self.package.with_name("next")
        link.symlink_to(source / "src/veery")
        link.replace(self.package)
        project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
        module, function = project["scripts"]["veery"].split(":")
        script = f"from {module} import {function}\nraise SystemExit({function}())\n"
        self.program.write_text(f"#!{self.python}\n{script}")
        self.program.chmod(0o755)

    def become_the_veery_of(self, box):
        (box.bin / "veery").unlink()
        (box.bin / "veery").symlink_to(self.program)
        return self

    def upgrade(self):
        """To this checkout. As with pip, no old file stays within reach."""
        self.install(CHECKOUT)
