"""The numbers that an instruction can hold, and the instructions that make any other."""

from collections.abc import Iterator
from functools import cache

_ALL_ONES = 2**64 - 1
_HALVES = range(0, 64, 16)
_LARGEST_DECIMAL = 2**20


def is_addend(number: int) -> bool:
    """Twelve bits, which may be moved up by twelve."""
    return not number & ~0xFFF or not number & ~0xFFF000


@cache
def _bit_patterns() -> frozenset[int]:
    """A run of ones, turned within an element that fills the word."""
    return frozenset(
        (run << turn | run >> size - turn) % 2**size * (_ALL_ONES // (2**size - 1))
        for size in (2, 4, 8, 16, 32, 64)
        for run in (2**ones - 1 for ones in range(1, size))
        for turn in range(size)
    )


def immediate(operation: str, number: int) -> int | None:
    """As Processor has it. listing.py turns some into other instructions: sub, mvn or lsl."""
    word = number & _ALL_ONES
    if operation in ("add", "sub"):
        signed = word - (word >> 63 << 64)
        return signed if is_addend(abs(signed)) else None
    if operation in ("xor", "and", "or"):
        return word if word in _bit_patterns() or (operation, word) == ("xor", _ALL_ONES) else None
    if operation == "mul":
        return word if word.bit_count() == 1 else None
    return None if operation in ("and_not", "mul_by_halves") else number


def spelt(number: int) -> str:
    return f"{number}" if number < _LARGEST_DECIMAL else f"{number:#x}"


def set_to(register: str, number: int) -> Iterator[str]:
    """The first instruction fills the halfwords that it does not set, with zeros or with ones."""
    word = number & _ALL_ONES
    halves = {at: word >> at & 0xFFFF for at in _HALVES}
    fill = max((0, 0xFFFF), key=[*halves.values()].count)
    later = [] if word in _bit_patterns() else [at for at in _HALVES if halves[at] != fill][1:]
    first = sum((fill if at in later else halves[at]) << at for at in _HALVES) if later else word
    yield f"mov {register},{spelt(first)}"
    yield from (f"movk {register},{halves[at]:#x},lsl {at}" for at in later)
