"""These tests hold veery to what its release offered and stored.

They import nothing of veery but `veery.api`, so they stay as they are when the code moves.
"""

import pytest

from tests.release.installation import Installation, unpack_release
from tests.release.scenery import program


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def installed(box, release):
    """The release is the sandbox's `veery`, until `installed.upgrade()`."""
    return Installation(box.root / "installed", release).become_the_veery_of(box)


@pytest.fixture
def claude(box, release):
    """`claude` is the release's simulated agent, which no upgrade touches."""
    python = Installation(box.root / "simulator", release).python
    program(box.bin / "claude", f'exec {python} -E -P -m veery _simulate "$@"')
