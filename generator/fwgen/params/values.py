"""Read numbers, words and lists in the spellings that people use."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from fwgen.params.settings import RefusedError, echo, echo_value, match, suggest

# A reader takes the key's name, for messages, and the raw value. It raises RefusedError.
Reader = Callable[[str, object], object]

_Read = TypeVar("_Read", bound=Reader)

# The JSON Schema of each reader that is not a partial of those below.
SHAPES: dict[Reader, dict[str, Any]] = {}

MAX_PLACES = 20

_NUMBER = re.compile(r"[+-]?\d+(_\d+)*(\.\d+)?([eE][+-]?\d{1,3})?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")


def shaped(**shape: object) -> Callable[[_Read], _Read]:
    """Record what a reader takes in a clean file."""

    def record(reader: _Read) -> _Read:
        SHAPES[reader] = shape
        return reader

    return record


def whole_numbers(low: int, high: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": low, "maximum": high}


def words(pattern: re.Pattern[str], longest: int) -> dict[str, Any]:
    return {"type": "string", "pattern": f"^{pattern.pattern}$", "maxLength": longest}


def whole_number(key: str, value: object, *, low: int, high: int) -> int:
    shown = echo_value(value)
    remedy = f"Give a whole number from {low} to {high}"
    number: int | Decimal | None = None
    if isinstance(value, int) and not isinstance(value, bool):
        number = value
    elif isinstance(value, str) and _NUMBER.fullmatch(digits := value.strip()):
        number, shown = Decimal(digits), echo(digits)
        if _MAYBE_THOUSANDS.fullmatch(digits) and number * 1000 <= high:
            raise RefusedError(
                f"{key} = {shown} is ambiguous", f"Write {int(number)} or {int(number) * 1000}."
            )
    if number is not None and not low <= number <= high:
        raise RefusedError(f"{key} = {shown} is out of range", f"{remedy}.")
    if number is None or number != int(number):
        raise RefusedError(
            f"{key} = {shown} is not a whole number", f"{remedy}, with no separators."
        )
    return int(number)


def listed_number(key: str, value: object, *, choices: Sequence[int]) -> int:
    with suppress(RefusedError):
        if (number := whole_number(key, value, low=min(choices), high=max(choices))) in choices:
            return number
    raise RefusedError(
        f"{key} cannot be {echo_value(value)}", f"The choices are {', '.join(map(str, choices))}."
    )


def exact_decimal(key: str, value: object, *, high: int) -> Decimal:
    """A number from 0 to `high`, with every digit kept and no trailing zero."""
    digits = value.strip() if isinstance(value, str) else echo_value(value)
    remedy = f"Give a decimal number from 0 to {high}, with at most {MAX_PLACES} places."
    if not _NUMBER.fullmatch(digits):
        raise RefusedError(f"{key} = {echo_value(value)} is not a number", remedy)
    number = Decimal(digits)
    if not 0 <= number <= high:
        raise RefusedError(f"{key} = {echo(digits)} is out of range", remedy)
    if number != round(number, MAX_PLACES):
        raise RefusedError(f"{key} = {echo(digits)} has too many places", remedy)
    return abs(number).normalize()


@shaped(type="boolean")
def boolean(key: str, value: object) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and (word := match(value, ("true", "false"))):
        return word == "true"
    raise RefusedError(f"{key} cannot be {echo_value(value)}", "Write true or false.")


@shaped(type="string")
def text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise RefusedError(
            f"{key} = {echo_value(value)} is not text", f'Write it in quotes: {key} = "...".'
        )
    return value.strip()


def one_of(key: str, value: object, *, choices: Sequence[str]) -> str:
    word = value if isinstance(value, str) else ""
    if (choice := match(word, choices)) is None:
        raise RefusedError(
            f"{key} cannot be {echo_value(value)}", suggest(word, choices, "choices")
        )
    return choice


def members(value: object) -> list[object]:
    """A list's members. Text is split at commas, as `--set targets=a,b` needs."""
    found: list[object] = []
    for member in value if isinstance(value, list | tuple) else [value]:
        found += member.strip("[]").split(",") if isinstance(member, str) else [member]
    return found


def or_auto(reader: Reader) -> Reader:
    """Also take "auto", which hands a choice back to the planner, as None."""
    return partial(auto_or, reader=reader)


def auto_or(key: str, value: object, *, reader: Reader) -> object:
    return None if isinstance(value, str) and match(value, ["auto"]) else reader(key, value)
