"""The carry-less product of two words. With no instruction for it, runtime/vector.h has it."""

from fwgen.ir.expr import Expr


def carryless_product(first: Expr, second: Expr) -> Expr:
    """In each 128-bit lane: the low word of `first` times the high word of `second`."""
    return first.apply("clmul", second, 0x10)
