"""GF(4096) as GF(2)[z] / (1 + z + ... + z^12), and its elements as lists of 12 vectors.

The field is GF(8) times GF(16), and GF(16) is two of GF(4). Its basis is the products of a basis
for each. A root of unity of order 3, 5 or 7 then mixes only 2, 4 or 3 coordinates at a time.
"""

from functools import cache, reduce
from itertools import product as combinations

from fwgen import gf2
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.ring.carryless import carryless_product
from fwgen.kernels.vectors import added
from fwgen.plan.sliced import DEGREE, PLANES, VECTOR

Terms = list[Expr]

_MODULUS = (1 << PLANES) - 1
_UNITS = (1 << DEGREE) - 1
_GENERATOR = 0b1011  # its order is a multiple of 3, 5 and 7
# By the order of a root: the coordinates that span its subfield, but for a constant factor.
MIXED = {3: (0, 1), 5: (0, 1, 2, 3), 7: (0, 4, 8)}


def times(a: int, b: int) -> int:
    return gf2.remainder(gf2.product(a, b), _MODULUS)


@cache
def power(base: int, exponent: int) -> int:
    if not exponent:
        return 1
    half = power(base, exponent // 2)
    return times(times(half, half), base if exponent % 2 else 1)


def roots(polynomial: int, order: int) -> list[int]:
    """Those of its roots that are roots of unity of that order."""
    unity = (power(_GENERATOR, _UNITS // order * i) for i in range(order))
    return [
        x
        for x in unity
        if not gf2.image([power(x, e) for e in range(polynomial.bit_length())], polynomial)
    ]


@cache
def basis() -> gf2.Matrix:
    """Powers of beta, times gamma or its conjugate, times omega or its conjugate."""
    beta, omega = roots(0b1011, 7)[0], roots(0b111, 3)[0]
    gamma = next(x for x in roots(1 << 15 | 1, 15) if times(x, x) ^ x == omega)
    bases = [power(beta, i) for i in range(3)], [gamma, gamma ^ 1], [omega, omega ^ 1]
    return tuple(reduce(times, each) for each in combinations(*bases))


@cache
def coordinates(element: int) -> int:
    return gf2.image(gf2.inverse(basis()), element)


def multiply(out: Span, pairs: Span, first: Position, size: int) -> None:
    """In each lane, the low words by the high words. Coordinates lie a vector apart, from `first`.

    This is Toom-Cook on three coefficients in GF(16), modulo beta^3 + beta + 1: 45 word products.
    Each phase loads what it needs again, which leaves the registers to the sums.
    """
    k = out.builder
    places = [[first + VECTOR * (4 * n + i) for i in range(4)] for n in range(3)]

    def part(n: int) -> Terms:
        return [pairs.load(at, size).named("pair") for at in places[n]]

    def keep(n: int, terms: Terms) -> None:
        for at, term in zip(places[n], terms, strict=True):
            out.store(at, term)

    k.note("Multiply at omega and at its square.")
    x, y = added(part(0), part(2)), added(part(1), part(2))
    at_omega, at_square = map(_in_gf16, _at_omegas(x, y))
    linear = added(at_omega, at_square)
    shared = added(at_square, _times_omega(linear))
    k.note("Multiply at 1.")
    at_one = _in_gf16(added(added(part(0), part(1)), part(2)))
    keep(0, added(at_one, linear))
    k.note("Multiply at infinity.")
    keep(2, added(added(at_one, shared), _in_gf16(part(2))))
    k.note("Multiply at 0.")
    keep(1, added(shared, _in_gf16(part(0))))


def _times_omega(terms: Terms) -> Terms:
    return [t for i in (0, 2) for t in (terms[i + 1], terms[i] ^ terms[i + 1])]


def _at_omegas(x: Terms, y: Terms) -> tuple[Terms, Terms]:
    """x + omega y, and x + omega^2 y."""
    crossed = [x[i] ^ y[i ^ 1] for i in range(4)]
    both = added(crossed, y)
    return [crossed[0], both[1], crossed[2], both[3]], [both[0], crossed[1], both[2], crossed[3]]


def _in_gf16(pairs: Terms) -> Terms:
    """The basis is gamma and gamma + 1, whose product is omega."""
    shared = _in_gf4(added(pairs[:2], pairs[2:]))[1:]
    return [*added(shared, _in_gf4(pairs[:2])[:2]), *added(shared, _in_gf4(pairs[2:])[:2])]


def _in_gf4(pairs: Terms) -> Terms:
    """The first two are the product, and the last two are omega times it."""
    operands = *pairs, pairs[0] ^ pairs[1]
    low, high, both = (carryless_product(pair, pair).named("product") for pair in operands)
    return [both ^ low, both ^ high, low ^ high]
