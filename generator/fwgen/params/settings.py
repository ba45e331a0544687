"""One key and its value as the user gave them, and how messages speak of them."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from fwgen.errors import Problem

_LONGEST_ECHO = 60


@dataclass(frozen=True)
class Setting:
    """A value that is not yet validated. An empty table has the value {}."""

    path: tuple[str, ...]
    value: object
    place: str


class RefusedError(Exception):
    """A fault found by code that does not know where the text came from."""

    def __init__(self, fact: str, remedy: str) -> None:
        super().__init__(fact)
        self.fact = fact
        self.remedy = remedy

    def at(self, place: str) -> Problem:
        return Problem(place, self.fact, self.remedy)


def flatten(path: tuple[str, ...], value: object, place: str) -> Iterator[Setting]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from flatten((*path, key), inner, place)
    else:
        yield Setting(path, value, place)


def fold(name: str) -> str:
    """The form in which names are compared: neither case nor - against _ counts."""
    return name.strip().lower().replace("_", "-")


def match(name: str, known: Iterable[str]) -> str | None:
    return next((each for each in known if fold(each) == fold(name)), None)


def suggest(name: str, known: Iterable[str], kinds: str) -> str:
    """A remedy for an unknown name: the nearest known one, and then all of them."""
    spellings = {fold(each): each for each in known}
    listing = f"The {kinds} are {', '.join(spellings.values())}."
    nearest = difflib.get_close_matches(fold(name[:_LONGEST_ECHO]), spellings, n=1)
    return f"Did you mean {spellings[nearest[0]]}? {listing}" if nearest else listing


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def echo(text: str) -> str:
    """The user's text, short and without characters that a terminal would obey."""
    shown = printable(text[:_LONGEST_ECHO])
    return shown + "..." if len(text) > _LONGEST_ECHO else shown


def echo_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"  # str() refuses the largest ones
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, list | dict):
        return "[...]" if isinstance(value, list) else "{...}"
    return f'"{echo(value)}"' if isinstance(value, str) else echo(str(value))
