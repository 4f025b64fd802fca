"""One package for each agent program. Nothing outside knows their names or formats.

A package has a module for each role, imported only when that role is needed: `reader` (the
Protocol in `reading`), `installer` (in `installing`) and `driver` (in `driving`).
"""

import importlib
from typing import Any

PROGRAMS = ("claude",)


def role(program: str, module: str) -> Any:
    """The object that a program's `module` exports under that name in capitals."""
    return getattr(importlib.import_module(f"{__name__}.{program}.{module}"), module.upper())
