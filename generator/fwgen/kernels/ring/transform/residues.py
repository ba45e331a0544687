"""Between 15 rows of m bytes, and 30 polynomials over GF(256) with m coefficients.

A byte is a polynomial in y = u^15, where u = x^m steps from row to row. Phi17 has two factors of
degree 8. Take a root of each, with theta its 15th root of order 17. Then u runs through theta times
the 15th roots of unity, which is a Fourier transform of the rows.

A vector holds two columns. Each has a 128-bit lane for either theta, with its last byte idle.
"""

from collections.abc import Sequence
from functools import cache, partial

from fwgen.gf256 import AES_FIELD
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.semantics import join
from fwgen.ir.span import Span
from fwgen.kernels.ring.transform.field import root_of_unity, scaled, trace
from fwgen.kernels.vectors import LANE, gather_bytes, interleave_all, map_lanes, total
from fwgen.plan.transform import BLOCK, ROWS, VECTOR, Transform

_THETAS = (1, 3)  # exponents of a 17th root of unity; 3 is no power of 2 modulo 17


def moduli() -> list[int]:
    """For each byte of a vector, the z of its modulus x^m - z."""
    column = [
        AES_FIELD.product(root_of_unity(17, theta), root_of_unity(ROWS, i))
        for theta in _THETAS
        for i in range(LANE)
    ]
    return 2 * column


def split(shape: Transform, out: Span, source: Span) -> None:
    k = out.builder

    def row(n: int, column: Position) -> Expr:
        back = BLOCK * (n == ROWS - 1)  # so as not to read past the end
        order = [back + 2 * i + parity for parity in (0, 0, 1, 1) for i in range(LANE)]
        loaded = source.load(n * shape.columns + column - back, VECTOR)
        maps = [partial(_value, theta, n) for theta in 2 * _THETAS]
        return map_lanes(gather_bytes(loaded, "even_then_odd", order), f"into_field_{n}", maps)

    def block(column: Position) -> None:
        values = _fourier([row(n, column) for n in range(ROWS)], 1)
        for i, pair in enumerate(interleave_all([*values, values[0]], 8)):
            out.store(VECTOR // 2 * column + VECTOR * i, pair)

    k.note("Map each byte into GF(256) in two ways, and transform the 15 rows: 30 residues.")
    k.sweep(range(0, shape.columns, BLOCK), block)


def combine(shape: Transform, out: Span, source: Span) -> None:
    """A product has 16 planes, so each place gets two bytes, laid out for `planes.from_bytes`."""
    k = out.builder
    places = [place ^ 7 for place in range(BLOCK)] * 2

    def share(n: int, values: Expr, lane: int) -> Expr:
        order = [LANE * (2 * (place % 2) + lane) + place // 2 for place in places]
        maps = [partial(_bits, _THETAS[lane], n, first) for first in (0, 0, 8, 8)]
        ordered = gather_bytes(values, f"theta_{lane}_in_order", order)
        return map_lanes(ordered, f"out_of_field_{n}_{lane}", maps)

    def block(column: Position) -> None:
        pairs = [source.load(VECTOR // 2 * column + VECTOR * i, VECTOR) for i in range(LANE)]
        for n, values in enumerate(_fourier(interleave_all(pairs, 8)[:ROWS], -1)):
            both = total(share(n, values, lane) for lane in range(2))
            out.store(2 * (n * shape.columns + column), both)

    k.note("Transform the 30 residues back to 15 rows, and each two values back to 16 bits.")
    k.sweep(range(0, shape.columns, BLOCK), block)


def _value(theta: int, row: int, bit: int) -> int:
    return root_of_unity(17, theta * (ROWS * (bit.bit_length() - 1) + row))


@cache
def _bits(theta: int, row: int, first: int, value: int) -> int:
    """What one value adds to eight planes: the inverse transform of length 17, less plane 16."""

    def plane(s: int) -> int:
        return trace(AES_FIELD.product(value, root_of_unity(17, -theta * (ROWS * s + row))))

    return join((plane(first + s) ^ plane(16) for s in range(8)), 1)


def _fourier(rows: Sequence[Expr], sign: int) -> list[Expr]:
    """Of length 15, by Good and Thomas's map, which needs no twiddles. The sign inverts it."""
    threes = [_three([rows[(5 * i + 3 * j) % ROWS] for i in range(3)], sign) for j in range(5)]
    fives = [_five(column, sign) for column in zip(*threes, strict=True)]
    return [fives[n % 3][n % 5] for n in range(ROWS)]


def _three(rows: Sequence[Expr], sign: int) -> list[Expr]:
    a, b, c = rows
    turned = scaled(b ^ c, root_of_unity(3, sign))
    return [a ^ (b ^ c), a ^ c ^ turned, a ^ b ^ turned]


def _five(rows: Sequence[Expr], sign: int) -> list[Expr]:
    """Reduce by x^2 + beta x + 1, whose roots are w and w^4, and by its conjugate."""
    a, b, c, d, e = rows
    w, w2, w4 = (root_of_unity(5, sign * n) for n in (1, 2, 4))
    beta, last, middle = w ^ w4, d ^ e, c ^ d
    constant, linear = a ^ c ^ scaled(last, beta), b ^ e ^ scaled(middle, beta)
    others, gap = middle ^ b ^ e, scaled(linear, beta)
    at_w, at_w2 = constant ^ scaled(linear, w), constant ^ last ^ scaled(linear ^ middle, w2)
    return [a ^ others, at_w, at_w2, at_w2 ^ gap ^ others, at_w ^ gap]
