"""The questions of a dialog, the answers to it, and how these are written as arguments."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from veery.model.errors import UsageError
from veery.model.text import count, one_line

ALLOW, DENY, TEXT = "allow", "deny", "text="
_PICK = re.compile(rf"(\d{{1,9}}(?:,\d{{1,9}})*)?(?:(?(1),){TEXT}(.*))?", re.DOTALL)


class Question(NamedTuple):
    text: str
    options: tuple[str, ...] = ()
    multiple: bool = False  # its options are check boxes
    placeholder: str = ""  # what its field for words shows, where the model has chosen that
    descriptions: tuple[str, ...] = ()  # of the options


class Pick(NamedTuple):
    """The answer to one question, or to a menu."""

    numbers: tuple[int, ...] = ()  # from 1
    words: str = ""

    @property
    def parts(self) -> int:
        return len(self.numbers) + bool(self.words)

    def argument(self) -> str:
        return ",".join([*map(str, self.numbers), *([TEXT + self.words] if self.words else [])])

    def check(self, options: Sequence[str], *, multiple: bool) -> None:
        """Raise UsageError unless this answers a question with these options."""
        if wrong := [number for number in self.numbers if not 1 <= number <= len(options)]:
            fix = f"It has:\n{numbered(options)}" if options else "It takes words: pass --text."
            raise UsageError(f"the dialog has no option {wrong[0]}", fix)
        if not multiple and self.parts > 1:
            raise UsageError(
                f"{one_line(self.argument(), 40)!r} is several answers, and the question takes one",
                f"Give words, or one number:\n{numbered(options)}",
            )

    def spelled(self, options: Sequence[str]) -> str:
        chosen = [options[number - 1] for number in self.numbers]
        return ", ".join(filter(None, [*chosen, self.words]))


class Answer(NamedTuple):
    verb: str = ""  # ALLOW, DENY, or empty with `picks`
    reason: str = ""  # of a denial
    picks: tuple[Pick, ...] = ()  # one for each question


def numbered(options: Iterable[str]) -> str:
    return "\n".join(f"  {number}. {text}" for number, text in enumerate(options, 1))


def parse(choices: Sequence[str | int], text: str | None = None) -> Answer:
    """The answer that the arguments of `veery answer` mean. Raises UsageError."""
    given = [str(choice) for choice in choices]
    if len(given) == 1 and (verb := given[0].lower()) in (ALLOW, DENY):
        if text is not None and verb == ALLOW:
            raise UsageError("allow takes no words", "Use `veery send` once you have allowed it.")
        return Answer(verb, "" if text is None else _words(text))
    given += [] if text is None else [TEXT + text]
    if not given:
        raise UsageError("there is no answer", "Give allow, deny, an option's number, or --text.")
    return Answer(picks=tuple(map(_pick, given)))


def _pick(argument: str) -> Pick:
    if not argument or not (found := _PICK.fullmatch(argument)):
        raise UsageError(
            f"{argument!r} is not an answer",
            f"Give allow or deny alone, or for each question 2, 1,3 or {TEXT}WORDS.",
        )
    numbers = sorted({int(number) for number in (found[1] or "").split(",") if number})
    return Pick(tuple(numbers), "" if found[2] is None else _words(found[2]))


def _words(text: str) -> str:
    if not text.strip():
        raise UsageError("the answer's text is empty")
    return text


def listing(questions: Sequence[Question]) -> str:
    """Each question, with its numbered options below it."""
    parts = (
        (f"{question.text}{' (check boxes)' * question.multiple}", numbered(question.options))
        for question in questions
    )
    return "\n".join(line for part in parts for line in part if line)


def check_form(picks: Sequence[Pick], questions: Sequence[Question]) -> None:
    """Raise UsageError unless there is one fitting answer for each question."""
    if len(picks) != len(questions):
        raise UsageError(
            f"the dialog takes {count(len(questions), 'answer')}, not {len(picks)}",
            f"Give one for each question:\n{listing(questions)}",
        )
    for pick, question in zip(picks, questions, strict=True):
        pick.check(question.options, multiple=question.multiple)
