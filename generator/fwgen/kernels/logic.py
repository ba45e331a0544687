"""Bitwise gates in the fewest instructions that the target has, even where no pass may fuse."""

from fwgen.ir.expr import Expr
from fwgen.ir.semantics import TERNARY_COLUMNS
from fwgen.ir.truth import selection

_A, _B, _C = TERNARY_COLUMNS


def _has(value: Expr, operation: str) -> bool:
    return value.builder.target.has(operation, value.size)


def select(mask: Expr, clear: Expr, chosen: Expr) -> Expr:
    """`chosen` in the lanes where the mask is all ones, and `clear` where it is zero."""
    if _has(mask, "blend"):
        return clear.apply("blend", chosen, mask)
    known = selection(mask, clear, chosen, lane=clear.lane)
    if _has(mask, "ternary"):
        result = clear.apply("ternary", mask, chosen, _A & ~_B | _C & _B)
    elif _has(mask, "select_bits"):
        result = mask.view(clear.lane).apply("select_bits", chosen, clear)
    else:
        result = clear ^ (clear ^ chosen) & mask
    return Expr(result.builder, result.value, result.lane, known)


def full_add(a: Expr, b: Expr, late: Expr) -> tuple[Expr, Expr]:
    """The sum and the carry. `late` has the shortest path to both."""
    if _has(a, "ternary"):
        total = a.apply("ternary", b, late, _A ^ _B ^ _C)
        # From the sum and not from a, which then needs no copy.
        return total, b.apply("ternary", total, late, _A & _C | (_A | _C) & ~_B)
    if _has(a, "select_bits"):
        differ = a ^ b
        return differ ^ late, differ.apply("select_bits", late, a)
    differ, both = a ^ b, a & b
    return differ ^ late, both | differ & late


def add_bits(terms: list[Expr]) -> tuple[Expr, ...]:
    """The sum of one to three bits, and the carry if there can be one."""
    if len(terms) == 3:
        return full_add(*terms)
    return (terms[0] ^ terms[1], terms[0] & terms[1]) if len(terms) == 2 else (terms[0],)
