"""Lets the user change a text in their editor."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from typing import TypeVar

from veery.cli.console import tell
from veery.cli.options import read_text
from veery.model.errors import VeeryError
from veery.operations.visit import editor
from veery.system.signals import ctrl_c_is_for_a_child

T = TypeVar("T")


def edited(text: str, use: Callable[[str], T]) -> T:
    """If the new text cannot be used, its file stays."""

    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", prefix="veery-", suffix=".md", delete=False
    ) as file:
        file.write(f"{text}\n")
    try:
        with ctrl_c_is_for_a_child():
            if code := subprocess.run(["sh", "-c", f'{editor()} "$0"', file.name]).returncode:
                raise VeeryError(f"the editor exited with {code}, so nothing was changed")
        result = use(read_text(file.name))
    except VeeryError:
        tell(f"veery: your text is in {file.name}")
        raise
    os.unlink(file.name)
    return result
