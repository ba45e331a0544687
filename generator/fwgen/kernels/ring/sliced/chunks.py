"""Between chunks in their natural order, and rows that each hold an element of the field.

Good and Thomas's map gives a chunk a plane and a place along each axis. The 13 planes of a row
are the coefficients of a polynomial in z.
"""

from collections.abc import Iterable
from functools import cache, partial
from itertools import product as combinations

from fwgen import gf2
from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear
from fwgen.kernels.ring.sliced import field
from fwgen.kernels.vectors import interleave, linear_map, total, transpose_lanes
from fwgen.plan.sliced import CHUNK, DEGREE, PLANES, ROW, VECTOR, Sliced

_Z = 0b10


@cache
def _first_chunks(shape: Sliced) -> list[int]:
    """For each row, its chunk in plane 0. That of each next plane is `shape.rows` further on."""
    steps = (range(0, shape.period, shape.period // axis.length) for axis in shape.axes)
    return [sum(each) % shape.period for each in combinations(*steps)]


def offset_table(k: Builder, name: str, offsets: Iterable[int]) -> Span:
    return k.table(name, b"".join(at.to_bytes(2, "little") for at in offsets))


def split(shape: Sliced, size: int, k: Builder, rows: Span, a: Span, b: Span) -> None:
    """The factors have `size` bytes, and so reach only a few planes of each row."""
    reached = ceil_div(size, CHUNK * shape.rows)
    pairs = k.scratch("pairs", VECTOR * reached * shape.rows)

    def pair(at: Position) -> None:
        words = interleave(a.load(at, VECTOR), b.load(at, VECTOR), 64)
        for i, vector in enumerate(transpose_lanes(words)):
            pairs.store(2 * at + VECTOR * i, vector)

    k.note("Pair each word of a with that of b.")
    k.sweep(range(0, pairs.size // 2, VECTOR), pair)
    row_of = {first % shape.rows: n for n, first in enumerate(_first_chunks(shape))}
    places = offset_table(k, "row_offsets", (ROW * row_of[chunk] for chunk in range(shape.rows)))

    def into_field(plane: int, chunk: Position) -> None:
        powers = tuple(field.coordinates(field.power(_Z, plane + i)) for i in range(reached))
        terms = [pairs.load(VECTOR * (chunk + i * shape.rows), VECTOR) for i in range(reached)]
        row = rows.part(places.load_word(2 * chunk, 2).between(0, rows.size - ROW), ROW)
        for i, term in enumerate(linear_map(powers, terms, DEGREE)):
            row.store(VECTOR * i, term)

    k.note("Add up each row's powers of z. Rows that are 13 chunks apart have the same ones.")
    for chunk in range(min(PLANES, shape.rows)):
        plane = chunk * pow(shape.rows, -1, PLANES) % PLANES
        k.sweep(range(chunk, shape.rows, PLANES), partial(into_field, plane))


def combine(shape: Sliced, k: Builder, cyclic: Span, rows: Span) -> None:
    """Gives the product, plus something that `shape.lost` annihilates."""
    chunks = (
        first + i * shape.rows
        for first in _first_chunks(shape)[: shape.points]
        for i in range(DEGREE)
    )
    places = offset_table(k, "chunk_offsets", (chunk % shape.period * CHUNK for chunk in chunks))
    end = CHUNK * shape.period

    def out_of_field(first: Position) -> None:
        terms = [rows.load(VECTOR * (first + i), VECTOR) for i in range(DEGREE)]
        for i, term in enumerate(linear_map(field.basis(), terms, DEGREE)):
            at = places.load_word(2 * (first + i), 2).between(0, end - CHUNK)
            cyclic.store(at, term ^ cyclic.load(at, VECTOR))

    clear(cyclic)
    k.note("Write each row in powers of z. Add those, two chunks long, where they belong.")
    k.sweep(range(0, DEGREE * shape.points, DEGREE), out_of_field)
    cyclic.store(0, cyclic.load(0, CHUNK) ^ cyclic.load(end, CHUNK))


def correct(shape: Sliced, product: Span, cyclic: Span) -> None:
    """Beyond the product, `cyclic` is all error. A recurrence gives the rest of the error."""
    *lower, degree = gf2.ones(shape.lost)

    def step(at: Position) -> None:
        error = total(cyclic.load(at + CHUNK * (degree - e), VECTOR) for e in lower).named("error")
        product.store(at, error ^ cyclic.load(at, VECTOR))
        cyclic.store(at, error)

    product.builder.note("Take off what the unused roots left, from the top down.")
    product.builder.sweep(range(0, product.size, VECTOR)[::-1], step)
