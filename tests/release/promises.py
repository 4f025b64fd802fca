"""Compares what veery offers now with a file in `promised/`. More is fine, and less is not.

A line is `SUBJECT: FACT FACT ...`. These files describe a release, so a line is never edited to
make a test pass. A file that is missing is written from what was seen, for review.
"""

import json
from collections import defaultdict
from pathlib import Path

FOLDER = Path(__file__).parent / "promised"
# Scripts compare these fields' values, and so those are promised too.
_WORDS = {
    *("state", "reason", "attention", "confidence", "outcome", "receipt", "mode"),
    *("kind", "action", "event", "guess", "source", "phase", "tddPhase", "supervisor"),
}
_TYPES = {bool: "bool", int: "number", float: "number", str: "text", list: "list", dict: "object"}


class Offer:
    def __init__(self):
        self._facts = defaultdict(set)

    def add(self, subject, *facts):
        self._facts[subject].update(facts)

    def add_fields(self, subject, value):
        """Each field of a JSON value, with its type unless it is null. Returns the value."""
        if isinstance(value, list):
            for item in value:
                if isinstance(item, dict):
                    self.add_fields(f"{subject}[]", item)
                else:
                    self.add(f"{subject}[]", _TYPES.get(type(item), "null"))
        elif isinstance(value, dict):
            for key, field in value.items():
                self.add(subject, key)
                if (key, field) == ("version", 1) or (key in _WORDS and isinstance(field, str)):
                    self.add(subject, f"{key}={compact(field)}")
                elif field is not None:
                    self.add(subject, f"{key}:{_TYPES[type(field)]}")
                    self.add_fields(f"{subject}.{key}", field)
        return value

    def keeps(self, name):
        file = FOLDER / f"{name}.txt"
        if not file.exists():
            file.write_text("".join(self._lines()))
            raise AssertionError(f"{file} was missing, and has been written")
        broken = []
        for line in file.read_text().splitlines():
            subject, _, facts = line.partition(": ")
            if missing := sorted(set(facts.split()) - self._facts[subject]):
                broken.append(f"{subject}: {' '.join(missing)}")
        assert not broken, "\n".join(["promised, and no longer so:", *broken])

    def _lines(self):
        for subject, facts in sorted(self._facts.items()):
            implied = {fact.split(mark)[0] for fact in facts for mark in ":=" if mark in fact}
            yield f"{subject}: {' '.join(sorted(facts - implied))}\n"


def compact(value):
    """A value as one word."""
    return json.dumps(value, separators=(",", ":")).replace(" ", "\\u0020")
