"""Runs each `bench_NAME.py`, whose `run(box)` gets a sandbox and yields `Figure`s and headings."""

import argparse
import importlib
import os
import platform
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.support.sandbox import Sandbox

NAMES = sorted(
    file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py")
)


def measure(name):
    """Whether it ran, and met every target."""
    module = importlib.import_module(f"benchmarks.bench_{name}")
    print(f"\n{name}: {module.__doc__.splitlines()[0]}", flush=True)
    met = True
    kept = {key: value for key, value in os.environ.items() if key.startswith("VEERY_TEST_")}
    with Sandbox() as box, mock.patch.dict(os.environ, box.env | kept, clear=True):
        try:
            for figure in module.run(box):
                is_heading = isinstance(figure, str)
                print(f" {figure}:" if is_heading else f"  {figure}", flush=True)
                met &= is_heading or figure.met
        except pytest.skip.Exception as reason:
            print(f"  not run: {reason}")
            return False
    return met


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", epilog="Exits 1 if a target is missed.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]!r}; there are {', '.join(NAMES)}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}"
    )
    results = [measure(name) for name in names]
    return 0 if all(results) else 1


sys.exit(main())
