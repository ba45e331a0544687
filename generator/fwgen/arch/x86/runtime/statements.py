"""Carries out the assembler's macros, repetitions, conditions and named numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping

from fwrt_preprocess import NAME, evaluate

_BLOCKS = {".macro": ".endm", ".irp": ".endr", ".rept": ".endr", ".if": ".endif"}

Statement = tuple[str, str]  # its first word, and the rest


def split(lines: Iterable[str]) -> Iterator[Statement]:
    """A label is a statement of its own, whose word ends in a colon."""
    for text in (part for line in lines for part in line.split(";")):
        label, word, rest = re.fullmatch(r"\s*([^\s:]+:)?\s*(\S*)\s*(.*?)\s*", text).groups()
        yield from [(label, "")] * bool(label) + [(word, rest)] * bool(word)


class Expander:
    def __init__(self) -> None:
        self._macros: dict[str, tuple[list[str], list[Statement]]] = {}
        self._numbers: dict[str, str] = {}

    def expand(self, given: Iterable[Statement]) -> Iterator[Statement]:
        """What is left is labels, instructions, and directives about the object."""
        statements = iter(given)
        for word, rest in statements:
            if word in _BLOCKS:
                yield from self._block(word, rest, list(_body(word, statements)))
            elif word in self._macros:
                parameters, body = self._macros[word]
                pairs = (argument.rpartition("=") for argument in _listed(rest))
                values = {key.strip() or parameters[i]: x for i, (key, _, x) in enumerate(pairs)}
                yield from self.expand(_filled(body, values))
            elif word in (".set", ".equ"):
                name, value = _listed(rest)
                self._numbers[name] = str(self._evaluate(value))
            else:
                yield word, self._numbered(rest)

    def _block(self, word: str, rest: str, body: list[Statement]) -> Iterator[Statement]:
        if word == ".macro":
            name, *parameters = NAME.findall(rest)
            self._macros[name] = parameters, body
        elif word == ".irp":
            name, *values = _listed(rest)
            for value in values:
                yield from self.expand(_filled(body, {name: value}))
        elif word == ".rept":
            yield from self.expand(body * self._evaluate(rest))
        else:
            otherwise = iter([*body, (".else", "")])
            first = list(_body(word, otherwise, ".else"))
            yield from self.expand(first if self._evaluate(rest) else list(otherwise)[:-1])

    def _numbered(self, text: str) -> str:
        return NAME.sub(lambda found: self._numbers.get(found[0], found[0]), text)

    def _evaluate(self, text: str) -> int:
        return evaluate(self._numbered(text))


def _body(opener: str, statements: Iterator[Statement], closer: str = "") -> Iterator[Statement]:
    depth = 0
    for word, rest in statements:
        if depth == 0 and word == (closer or _BLOCKS[opener]):
            return
        depth += (word in _BLOCKS) - (word in _BLOCKS.values())
        yield word, rest
    raise ValueError(f"{opener} has no end")


def _filled(body: list[Statement], values: Mapping[str, str]) -> Iterator[Statement]:
    def value_of(found: re.Match[str]) -> str:
        return values.get(found[1], found[0])

    return split(re.sub(r"\\(\w+)(\\\(\))?", value_of, f"{word} {rest}") for word, rest in body)


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
