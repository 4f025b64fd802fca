"""Finds where a folder stands in git."""

from veery.model.checkout import Checkout
from veery.system import git_files


def locate(folder: str) -> Checkout:
    """Never fails: a folder that is gone or outside git is its own project."""
    return Checkout(*git_files.read(folder))
