"""The shapes of a product by transforms over GF(4096). `kernels.ring.sliced` has the method."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations, product
from math import prod

from fwgen import gf2
from fwgen.arithmetic import round_up
from fwgen.targets import Target

CHUNK = 16  # bytes of a factor that are one coefficient
VECTOR = 2 * CHUNK
PLANES = 13
DEGREE = 12  # of the field, and of 1 + z + ... + z^12
ROW = DEGREE * VECTOR
# The binary factors of u^p - 1 by p, and which of them an axis may drop.
_FACTORS = {5: (0b11, 0b11111), 7: (0b11, 0b1011, 0b1101), 3: (0b11, 0b111)}
_DROPPED = {5: [(), (0,)], 7: [(), (0,), (1,), (0, 1)], 3: [(), (0,)]}
_FIELD_CLMULS, _FIELD_LENGTH = 45, 200  # of a product in the field
# Other instructions: for a row, for a point, and for either along an axis, there and back.
_ROW_LENGTH, _POINT_LENGTH = 120, 260
_AXIS_LENGTHS = {3: 100, 5: 140, 7: 160}


@dataclass(frozen=True)
class Axis:
    """A Fourier transform of prime length, which leaves out the roots of some factors."""

    length: int
    dropped: tuple[int, ...] = ()

    @property
    def factors(self) -> tuple[int, ...]:
        return tuple(f for f in _FACTORS[self.length] if f not in self.dropped)

    @property
    def points(self) -> int:
        return sum(f.bit_length() - 1 for f in self.factors)


@dataclass(frozen=True)
class Sliced:
    """Only the first axis drops points, so that the rows that are left lie together."""

    target: Target
    axes: tuple[Axis, ...]

    def __str__(self) -> str:
        return f"{self.points} points of GF(4096)"

    @property
    def rows(self) -> int:
        return prod(axis.length for axis in self.axes)

    @property
    def points(self) -> int:
        return prod(axis.points for axis in self.axes)

    @property
    def period(self) -> int:
        """In chunks."""
        return PLANES * self.rows

    @property
    def lost(self) -> int:
        """A polynomial in y = x^128 that vanishes at each unused root of y^period - 1."""
        first = self.axes[0]
        dropped = gf2.ones(reduce(gf2.product, first.dropped, 1))
        spread = sum(1 << e * self.period // first.length for e in dropped)
        return gf2.product(spread, 1 << self.rows | 1)

    @property
    def capacity(self) -> int:
        """The bytes of the longest product, in whole vectors."""
        return CHUNK * (self.period - self.lost.bit_length() + 1) // VECTOR * VECTOR

    @property
    def cycles(self) -> float:
        """On the scale of the model of Karatsuba."""
        costs, paired = self.target.costs, round_up(self.points, 2)
        busy = _FIELD_CLMULS * costs.clmul, _FIELD_LENGTH * costs.logic
        at_points = 3 * paired / self.target.clmul_lanes * (max(busy) + min(busy) / 4)
        first, *others = (_AXIS_LENGTHS[axis.length] for axis in self.axes)
        on_rows = self.rows * (_ROW_LENGTH + first / 2)
        on_points = self.points * (_POINT_LENGTH + first / 2 + sum(others))
        return at_points + costs.logic * (on_rows + on_points)


def can_slice(target: Target) -> bool:
    return target.vector_size == VECTOR and target.has("clmul", CHUNK)


def _shapes(target: Target) -> Iterator[Sliced]:
    for first, factors in _FACTORS.items():
        others = [Axis(p) for p in _FACTORS if p != first]
        for dropped, count in product(_DROPPED[first], range(len(others) + 1)):
            axis = Axis(first, tuple(factors[i] for i in dropped))
            yield from (Sliced(target, (axis, *rest)) for rest in combinations(others, count))


@cache
def cheapest_sliced(target: Target, size: int) -> Sliced | None:
    """For factors of so many bytes, if any is long enough."""
    fitting = [shape for shape in _shapes(target) if shape.capacity >= 2 * size]
    return min(fitting, key=lambda shape: shape.cycles, default=None)


def most_bits(target: Target) -> int:
    return max(shape.capacity for shape in _shapes(target)) // 2 * 8
