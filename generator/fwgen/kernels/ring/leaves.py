"""The straight-line products at the bottom of the recursion.

Input j holds, in each 128-bit lane, word j of one factor and word j of the other, so that one XOR
serves both. Output j holds words 2j and 2j + 1 of that lane's product.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import TypeVar

from fwgen.ir.expr import Expr
from fwgen.kernels.ring.carryless import carryless_product
from fwgen.kernels.vectors import total
from fwgen.plan.splits import karatsuba_sizes

Terms = list[Expr]  # a polynomial whose coefficients are vectors


@dataclass(frozen=True)
class _Two:
    """Both factors of two products, with one product in each word; or else those two products."""

    first: Expr
    second: Expr

    def __xor__(self, other: "_Two") -> "_Two":
        return _Two(self.first ^ other.first, self.second ^ other.second)


_Term = TypeVar("_Term", Expr, _Two)


def _add(*addends: tuple[list[_Term], int]) -> list[_Term]:
    """The sum of polynomials, each moved up by some terms."""
    length = max(len(terms) + shift for terms, shift in addends if terms)
    return [
        reduce(xor, (terms[i - shift] for terms, shift in addends if 0 <= i - shift < len(terms)))
        for i in range(length)
    ]


def _own_product(pair: _Term) -> _Term:
    if isinstance(pair, _Two):
        low, high = (pair.first.apply("clmul", pair.second, words) for words in (0x00, 0x11))
        return _Two(low.named("product"), high.named("product"))
    return carryless_product(pair, pair).named("product")


def _karatsuba(pairs: list[_Term]) -> list[_Term]:
    if len(pairs) <= 1:
        return list(map(_own_product, pairs))
    if len(pairs) == 3:
        p0, p1, p2 = map(_own_product, pairs)
        m01, m02, m12 = (_own_product(pairs[i] ^ pairs[j]) for i, j in ((0, 1), (0, 2), (1, 2)))
        return [p0, p0 ^ p1 ^ m01, p0 ^ p1 ^ p2 ^ m02, p1 ^ p2 ^ m12, p2]
    half = (len(pairs) + 1) // 2
    outer = _add((_karatsuba(pairs[:half]), 0), (_karatsuba(pairs[half:]), half))
    middle = _karatsuba(_add((pairs[:half], 0), (pairs[half:], 0)))
    return _add((outer, 0), (outer, half), (middle, half))[: 2 * len(pairs) - 1]


def _two_products(first: Terms, second: Terms) -> tuple[Terms, Terms]:
    """A target with clmul_high multiplies two low words or two high ones, so it would swap a pair's
    words for each product. Side by side, two products of one length need no swap."""
    if len(first) != len(second) or not first[0].builder.target.has("clmul_high"):
        return _karatsuba(first), _karatsuba(second)
    factors = [
        _Two(*(a.view(64).apply(f"unpack_{word}", b).named("factor") for word in ("low", "high")))
        for a, b in zip(first, second, strict=True)
    ]
    products = _karatsuba(factors)
    return [each.first for each in products], [each.second for each in products]


def _join_columns(aligned: Terms, straddling: Terms) -> Terms:
    """Add the 128-bit coefficients that start at even words to those that start at odd ones."""
    if not straddling:
        return aligned
    zero = aligned[0].builder.zero(aligned[0].size)
    neighbours = zip([*straddling, zero], [zero, *straddling], strict=True)
    return _add((aligned, 0), ([high.apply("align_bytes", low, 8) for high, low in neighbours], 0))


def karatsuba(pairs: Terms) -> Terms:
    """Halve what would overflow the registers. Then split into even and odd words, so that only one
    sum has to be shifted."""
    if len(pairs) == 1:
        return _karatsuba(pairs)
    if len(pairs) > pairs[0].builder.target.vector_registers // 2:
        low, _, _ = karatsuba_sizes(len(pairs))
        middle = karatsuba(_add((pairs[:low], 0), (pairs[low:], 0)))
        outer = _add((karatsuba(pairs[:low]), 0), (karatsuba(pairs[low:]), low // 2))
        return _add((outer, 0), (outer, low // 2), (middle, low // 2))[: len(pairs)]
    even, odd = _two_products(pairs[::2], pairs[1::2])
    both = _karatsuba(_add((pairs[::2], 0), (pairs[1::2], 0)))
    cross = _add((even, 0), (odd, 0), (both, 0))[: len(pairs) - 1]
    return _join_columns(_add((even, 0), (odd, 1)), cross)


def horizontal(pairs: Terms) -> Terms:
    """Schoolbook by rows: one word of the first factor at a time, times all of the second."""
    columns: Terms = []
    for row, first in enumerate(pairs):
        columns = _add((columns, 0), ([carryless_product(first, second) for second in pairs], row))
    return _join_columns(columns[::2], columns[1::2])


def vertical(pairs: Terms) -> Terms:
    """Schoolbook by columns: each coefficient is finished before the next is begun."""
    n = len(pairs)
    columns = [
        total(carryless_product(pairs[i], pairs[at - i]) for i in range(n) if 0 <= at - i < n)
        for at in range(2 * n - 1)
    ]
    return _join_columns(columns[::2], columns[1::2])


LEAVES: dict[str, Callable[[Terms], Terms]] = {
    "karatsuba": karatsuba,
    "horizontal": horizontal,
    "vertical": vertical,
}
