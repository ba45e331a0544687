"""Vectors of elements of GF(256), and what is known of that field when generating."""

from functools import cache, reduce
from operator import xor

from fwgen.gf256 import AES_FIELD, UNITS
from fwgen.ir.expr import Expr

_GENERATOR = 3


@cache
def root_of_unity(order: int, exponent: int = 1) -> int:
    return AES_FIELD.power(_GENERATOR, UNITS // order * exponent)


@cache
def trace(element: int) -> int:
    return reduce(xor, (AES_FIELD.power(element, 1 << i) for i in range(8)))


def times(a: Expr, b: Expr) -> Expr:
    return a.view(8).apply("field_product", b).view(64)


def scaled(a: Expr, factor: int) -> Expr:
    if factor <= 1:
        return a if factor else a.builder.zero(a.size)
    return times(a, a.builder.splat(factor, a.size, 8))
