"""The calls in test/agreement.c: each function for which valid arguments are simple to make."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from fwgen.library import Argument, Function, Library

_STEP = 23  # sizes are this times the square of the round, so they pass a few blocks of any hash
_LONGEST = _STEP * 7 * 7
_ENTRY_BITS = {"bits": 1, "packed-ternary": 2, "ternary": 8}
_SAMPLER = r"sample_{0}(_seeded)?|{0}_(indices_to_bits|bits_to_indices)"

_Sampler = Mapping[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[str, ...]
    returns: bool
    takes_size: bool
    weight: tuple[int, int, int] | None  # a sample's length, the bits of an entry, and its weight
    room: int


@dataclass(frozen=True)
class Agreement:
    calls: tuple[Call, ...]
    step: int = _STEP

    @property
    def room(self) -> int:
        return max(call.room for call in self.calls)

    @property
    def needs(self) -> set[str]:
        """The words of the calls, among which are the helpers that they use."""
        passed = (argument for call in self.calls for argument in call.arguments)
        return set(re.findall(r"\w+", " ".join(passed)))


def agreement_of(library: Library, checked: Container[str]) -> Agreement:
    plain = (section for section in library.sections if not section.is_masked)
    functions = (f for section in plain for f in section.functions if f.name not in checked)
    samplers = ((f, _sampler_of(f, library)) for f in functions)
    simple = ((f, own) for f, own in samplers if all(_simple(a, own) for a in f.arguments))
    return Agreement(tuple(_call(f, own, library) for f, own in simple))


def _sampler_of(function: Function, library: Library) -> _Sampler | None:
    samplers: list[_Sampler] = library.decisions["samplers"]
    named = (s for s in samplers if re.fullmatch(_SAMPLER.format(s["name"]), function.name))
    return next(named, None)


def _simple(argument: Argument, sampler: _Sampler | None) -> bool:
    """Not a state, a key, a mask or a list with no bound, which need some history or structure."""
    is_read = not argument.written or argument.updated
    if (
        argument.type == "uint32s"
        and is_read
        and not (argument.length or argument.below or sampler)
    ):
        return False
    is_mask = argument.type == "bytes" and argument.below
    is_key = argument.name in ("sk", "short_key") and not argument.written
    return not (argument.struct or argument.type == "workspace" or is_mask or is_key)


def _call(function: Function, sampler: _Sampler | None, library: Library) -> Call:
    weight = None
    made = [_argument(argument, sampler, library) for argument in function.arguments]
    passed = [text for text, _ in made]
    if sampler and function.result == "status" and sampler["output"] in _ENTRY_BITS:
        weight = sampler["length"], _ENTRY_BITS[sampler["output"]], sampler["weight"]
        passed[0] = f"(void *)(sample = {passed[0]})"
    takes_size = any(argument.type == "size" for argument in function.arguments)
    room = sum(size + 128 for _, size in made)
    return Call(function.name, tuple(passed), function.returns, takes_size, weight, room)


def _argument(argument: Argument, sampler: _Sampler | None, library: Library) -> tuple[str, int]:
    """C that makes it, and the bytes that that takes."""
    size = argument.size
    if argument.is_generator:
        return "&rng", 0
    if argument.is_number:
        return "n" if argument.type == "size" else f"random_below({argument.below or 16})", 0
    if argument.length:
        bytes_ = "n" if size == 1 else f"{size} * n"
        text = f"zeros({bytes_})" if argument.written else f"noise({bytes_}, {8 * size} * n)"
        return text, size * _LONGEST
    if argument.written and not argument.updated:
        return f"zeros({size})", size
    if argument.type == "uint32s" or (sampler and argument.name == "bits"):
        count, bound = (
            (sampler["weight"], sampler["length"]) if sampler else (size // 4, argument.below)
        )
        assert bound
        as_list = int(argument.type == "uint32s")
        return f"distinct({count}, {bound}, {as_list})", 4 * count + bound // 8 + 1
    bits = library.ring.r if library.ring and argument.type == "poly" else 8 * size
    return f"noise({size}, {bits})", size
