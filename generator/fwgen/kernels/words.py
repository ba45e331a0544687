"""Comparisons, choices and quotients without a branch or a division."""

from fwgen.ir.expr import Expr
from fwgen.ir.truth import TruthError


def population_count(word: Expr) -> Expr:
    return word.apply("popcount")


def mask_of_bit(word: Expr, bit: Expr | int = 0) -> Expr:
    """All ones if that bit is set, and otherwise zero."""
    return mask_of(word >> bit & 1)


def is_below(a: Expr, b: Expr | int) -> Expr:
    """1 or 0, for numbers below 2^63."""
    return ((a - b) >> 63).as_flag()


def is_zero(a: Expr) -> Expr:
    """1 or 0, for a number below 2^63."""
    if a.truth.mask and not a.truth.bit:
        raise TruthError("is_zero needs a number below 2^63, not a mask")
    return ((a - 1) >> 63).as_flag()


def mask_of(bit: Expr) -> Expr:
    return bit.apply("mask_of")


def smaller(a: Expr, b: Expr | int) -> Expr:
    """For numbers below 2^63."""
    return (a - b & mask_of(is_below(a, b))) + b


def larger(a: Expr, b: Expr | int) -> Expr:
    """For numbers below 2^63."""
    return a - (a - b & mask_of(is_below(a, b)))


def shift_by_secret(word: Expr, count: Expr, *, left: bool = False) -> Expr:
    """Shift by a count below 64, even where the time of a shift may depend on its count."""

    def shifted(by: Expr | int) -> Expr:
        return word << by if left else word >> by

    if "shr_by" not in word.builder.target.variable_time:
        return shifted(count)
    if not word.builder.target.is_circuit:
        return word.apply("shl_by_secret" if left else "shr_by_secret", count)
    for bit in range(6):
        word ^= (word ^ shifted(1 << bit)) & mask_of_bit(count, bit)
    return word


def quotient(value: Expr, divisor: int, below: int) -> Expr:
    """value // divisor without a division, for a value under `below`, which is at most 2^31."""
    shift = (below * divisor).bit_length()
    return value * ((1 << shift) // divisor + 1) >> shift


def remainder(value: Expr, modulus: int, below: int) -> Expr:
    return value - quotient(value, modulus, below) * modulus
