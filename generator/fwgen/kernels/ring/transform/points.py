"""Products modulo x^m - z, through an additive Fourier transform in X = x^piece.

A residue is a polynomial in X whose coefficients are pieces. It is evaluated at twice as many
points as it has pieces, in the way of Lin, Chung and Han. The points are the sums of a Cantor
basis. The polynomial that vanishes on the first 2^n of them has binary coefficients, and takes
point i to point i >> n.

A vector of residues holds two neighbouring coefficients. A vector of a spectrum holds one
coefficient at two neighbouring points: the even coefficients in `low`, and the odd ones in `high`.
"""

from functools import cache

from fwgen.gf256 import AES_FIELD
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.ring.transform.field import scaled, times
from fwgen.kernels.ring.transform.residues import moduli
from fwgen.kernels.vectors import added, gather_lanes, total
from fwgen.plan.transform import SCHOOLBOOK, VECTOR, Transform

Terms = list[Expr]


def evaluate(shape: Transform, low: Span, high: Span) -> None:
    """The residues are in `low`."""
    k, starts = low.builder, range(0, low.size, shape.stride)

    def pair(at: Position) -> None:
        terms = _to_basis([low.load(start + at, VECTOR) for start in starts])
        values = [*_values(terms, 0), *_values(terms, shape.pieces)]
        for start, first, second in zip(starts, values[::2], values[1::2], strict=True):
            for half, vector in zip((low, high), _exchanged(first, second), strict=True):
                half.store(start + at, vector)

    k.note(f"Evaluate {shape.pieces} pieces of {shape.piece} at {2 * shape.pieces} points.")
    k.sweep(range(0, shape.stride, VECTOR), pair)


def interpolate(shape: Transform, low: Span, high: Span) -> None:
    """Leaves the residues in `low`."""
    k, starts = low.builder, range(0, low.size, shape.stride)

    def pair(at: Position) -> None:
        loaded = [[half.load(start + at, VECTOR) for half in (low, high)] for start in starts]
        terms = _from_basis(_terms([v for two in loaded for v in _exchanged(*two)], 0))
        z = k.constant("moduli", moduli())
        for start, kept, wrapped in zip(starts, terms, terms[shape.pieces :], strict=False):
            low.store(start + at, kept ^ times(wrapped, z))

    k.note(f"Interpolate {2 * shape.pieces} pieces, and reduce modulo x^{shape.columns} - z.")
    k.sweep(range(0, shape.stride, VECTOR), pair)


def multiply(shape: Transform, k: Builder, out: Span, a: Span, b: Span) -> None:
    points = [_point(n) for n in range(2 * shape.pieces) for _ in range(VECTOR // 2)]
    table = k.table("points", bytes(points))
    places = [i % 2 * out.size // 2 + i // 2 * VECTOR for i in range(shape.piece)]

    def two_points(n: Position) -> None:
        start = n * shape.stride
        first, second = ([s.load(start + at, VECTOR) for at in places] for s in (a, b))
        wrapped = [times(term, table.load(n * VECTOR, VECTOR)) for term in second[1:]]
        sums = _toeplitz([*wrapped, *second], first, [k.zero(VECTOR)] * shape.piece)
        for at, term in zip(places, sums, strict=True):
            out.store(start + at, term)

    k.note(f"At each point p, multiply modulo x^{shape.piece} - p.")
    k.sweep(range(shape.pieces), two_points)


def _toeplitz(diagonals: Terms, vector: Terms, sums: Terms) -> Terms:
    """Add to sum i each vector[j] times diagonal i - j, counted from the middle one."""
    n, half = len(vector), len(vector) // 2
    if n % 2 or n <= SCHOOLBOOK:
        return [
            total([start, *(times(diagonals[n - 1 + i - j], vector[j]) for j in range(n))])
            for i, start in enumerate(sums)
        ]
    upper, middle, lower = (diagonals[i * half :][: n - 1] for i in range(3))
    zeros = [vector[0].builder.zero(VECTOR)] * half
    both = _toeplitz(middle, added(vector[:half], vector[half:]), zeros)
    return [
        *_toeplitz(added(upper, middle), vector[half:], added(sums[:half], both)),
        *_toeplitz(added(lower, middle), vector[:half], added(sums[half:], both)),
    ]


def _exchanged(first: Expr, second: Expr) -> Terms:
    """Their low halves, and their high halves."""
    return [
        gather_lanes([(v, lane + i) for v in (first, second) for i in range(2)], first)
        for lane in (0, 2)
    ]


@cache
def _point(n: int) -> int:
    if n <= 1:
        return n
    if lowest := n % (1 << n.bit_length() - 1):
        return _point(n - lowest) ^ _point(lowest)
    return next(x for x in range(256) if AES_FIELD.product(x, x) ^ x == _point(n // 2))


def _carries(count: int) -> list[tuple[int, int]]:
    """The steps of a long division by the polynomial that vanishes on count / 2 points."""
    half = count // 2
    n = half.bit_length() - 1
    exponents = [1 << i for i in range(n) if n & i == i]
    return [(top - half + e, top) for top in reversed(range(half, count)) for e in exponents]


def _to_basis(terms: Terms) -> Terms:
    """From powers of X to products of the vanishing polynomials."""
    half, terms = len(terms) // 2, list(terms)
    for to, source in _carries(len(terms)) if half > 1 else ():
        terms[to] ^= terms[source]
    return _to_basis(terms[:half]) + _to_basis(terms[half:]) if half > 1 else terms


def _from_basis(terms: Terms) -> Terms:
    if (half := len(terms) // 2) <= 1:
        return terms
    terms = _from_basis(terms[:half]) + _from_basis(terms[half:])
    for to, source in reversed(_carries(len(terms))):
        terms[to] ^= terms[source]
    return terms


def _values(terms: Terms, first: int) -> Terms:
    """At as many points as there are terms, from that one."""
    if not (half := len(terms) // 2):
        return terms
    low = added(terms[:half], [scaled(term, _point(first // half)) for term in terms[half:]])
    return _values(low, first) + _values(added(low, terms[half:]), first + half)


def _terms(values: Terms, first: int) -> Terms:
    if not (half := len(values) // 2):
        return values
    low = _terms(values[:half], first)
    high = added(low, _terms(values[half:], first + half))
    return added(low, [scaled(term, _point(first // half)) for term in high]) + high
