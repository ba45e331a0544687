"""Options that take several whole numbers: `7`, `3,5,9`, `10:20`, `10:20:5`, or a mixture."""

import re

from fwgen.errors import InputError, Problem
from fwgen.params.settings import echo

_ITEM = re.compile(r"(\d{1,18})(?::(\d{1,18})(?::(\d{1,18}))?)?", re.ASCII)
_LENGTHS = ("--r", "--L")  # 12,323 may be one of these, but 84,134 is two weights
_FORMS = "Write a number, a list as in 587,613, or a range FIRST:LAST[:STEP] as in 500:700:50."


def is_several(value: object) -> bool:
    """Whether a value is spelt as a range or a list. A plain one is for params to read."""
    return isinstance(value, str) and any(mark in value for mark in ",:")


def parse_range(text: str, option: str, *, most: int) -> tuple[int, ...]:
    """The numbers in rising order, each once. A range includes LAST if a step lands on it."""

    def refusal(fact: str, remedy: str) -> InputError:
        return InputError(Problem(option, f'"{echo(text)}" {fact}', remedy))

    if option in _LENGTHS and re.fullmatch(r"[1-9]\d?,\d{3}", text.strip()):
        remedy = "Write one number without the comma, or two with a space after it, in quotes."
        raise refusal("may be one number or two", remedy)
    numbers: set[int] = set()
    for item in text.split(","):
        found = _ITEM.fullmatch(re.sub(r"\s*:\s*", ":", item.strip()))
        if found is None:
            raise refusal("is not a number, a list or a range", _FORMS)
        first, last, step = int(found[1]), int(found[2] or found[1]), int(found[3] or 1)
        if step == 0:
            raise refusal("has a step of 0", _FORMS)
        if last < first:
            raise refusal("runs backwards", f"Write {last}:{first}.")
        numbers.update(range(first, last + 1, step)[: most + 1])
        if len(numbers) > most:
            raise refusal(f"has more than {most} values", "Narrow it, or add a step, as in a:b:50.")
    return tuple(sorted(numbers))
