"""AES's S-box as a circuit, derived from the tower GF(2) < GF(4) < GF(16) < GF(256).

Each field has the basis (y, y + 1) over the one below, where y + 1 is the conjugate of y. With
n = y(y + 1), and (a, b) for ay + b(y + 1):

    (a, b)(c, d) = (ac, bd) + n(a + b)(c + d)        1 / (a, b) = (b, a) / (ab + n(a + b)^2)
"""

from collections.abc import Callable, Sequence
from functools import cache

from fwgen.gf256 import AES_FIELD
from fwgen.ir.cipher_semantics import SBOX_OFFSET, sbox_linear_part
from fwgen.ir.expr import Expr
from fwgen.kernels.vectors import added, linear_map

Term = tuple[Expr, int]  # a bit, and the element of GF(256) that it stands for


def substitute(bits: Sequence[Expr]) -> list[Expr]:
    """Bit i of the S-box's output, from bit i of its input, at every position of the words."""
    tower = _coordinates([(bit, 1 << i) for i, bit in enumerate(bits)], 3)
    out = _combine(_inverse(tower, 3), sbox_linear_part, 8)
    return [~bit if SBOX_OFFSET >> i & 1 else bit for i, bit in enumerate(out)]


@cache
def _generator(level: int) -> tuple[int, int]:
    """y and n for the field of 2^level bits."""
    y = next(y for y in range(256) if AES_FIELD.power(y, 2**2 ** (level - 1)) == y ^ 1)
    return y, AES_FIELD.product(y, y ^ 1)


@cache
def _weights(level: int, *, products: bool = False) -> list[int]:
    """What each coordinate stands for, or each product of two `_factors`."""
    if level == 0:
        return [1]
    y, n = _generator(level)
    scales = (y, y ^ 1, n) if products else (y, y ^ 1)
    return [AES_FIELD.product(s, w) for s in scales for w in _weights(level - 1, products=products)]


def _coordinates(terms: Sequence[Term], level: int) -> list[Expr]:
    elements = [0]
    for weight in _weights(level):
        elements += [element ^ weight for element in elements]
    return _combine(terms, elements.index, 2**level)


def _factors(bits: Sequence[Expr]) -> list[Expr]:
    """The sums of coordinates that Karatsuba's method multiplies."""
    if len(bits) == 1:
        return list(bits)
    a, b = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    return _factors(a) + _factors(b) + _factors(added(a, b))


def _product(first: Sequence[Expr], second: Sequence[Expr], level: int, scale: int) -> list[Term]:
    triples = zip(first, second, _weights(level, products=True), strict=True)
    return [(x & y, AES_FIELD.product(weight, scale)) for x, y, weight in triples]


def _inverse(bits: Sequence[Expr], level: int) -> list[Term]:
    if level == 1:
        return list(zip(bits[::-1], _weights(1), strict=True))
    (y, n), below = _generator(level), level - 1
    halves = bits[: 2**below], bits[2**below :]
    a, b = map(_factors, halves)
    squares = [
        (first ^ second, AES_FIELD.product(n, AES_FIELD.power(weight, 2)))
        for first, second, weight in zip(*halves, _weights(below), strict=True)
    ]
    norm = _coordinates(_product(a, b, below, 1) + squares, below)
    reciprocal = _factors(_coordinates(_inverse(norm, below), below))
    return _product(reciprocal, b, below, y) + _product(reciprocal, a, below, y ^ 1)


def _combine(terms: Sequence[Term], linear: Callable[[int], int], count: int) -> list[Expr]:
    """The bits of a linear map of a sum."""
    return linear_map(tuple(linear(w) for _, w in terms), [bit for bit, _ in terms], count)
