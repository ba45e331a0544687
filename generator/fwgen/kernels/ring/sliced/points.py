"""The products at the points. Each coordinate of a point is a chunk of both factors."""

from fwgen.ir.builder import Builder, Out
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.ring.sliced import field
from fwgen.kernels.vectors import LANE, total, transpose_lanes
from fwgen.plan.sliced import ROW, VECTOR


def multiply(k: Builder, rows: Span) -> None:
    """Karatsuba on the two words of a chunk. Two rows at once, since their sums fill one."""
    sums, middles, *products = (k.scratch(n, ROW) for n in ("sums", "middles", "first", "second"))
    two = [rows.part(0, ROW), rows.part(ROW)]

    def add_words(at: Position) -> None:
        sums.store(at, total(transpose_lanes([row.load(at, VECTOR) for row in two])))

    def assemble(at: Position) -> None:
        control = k.constant("to_the_middle", [*[128] * 8, *range(16), *[128] * 8])
        for lane, (row, outer) in enumerate(zip(two, products, strict=True)):
            places = (outer, at), (outer, at + LANE), (middles, at + LANE * lane)
            middle = total(span.broadcast(place, VECTOR, 8 * LANE) for span, place in places)
            row.store(at, middle.apply("shuffle_bytes", control) ^ outer.load(at, VECTOR))

    k.note("Multiply the low words, the high words, and their sums.")
    k.sweep(range(0, ROW, VECTOR), add_words)
    for out, pairs in zip([*products, middles], [*two, sums], strict=True):
        k.subroutine(
            "multiply_in_gf4096",
            "In each 128-bit lane, multiply the low words by the high words, as field elements.",
            _in_field,
            out=Out(out),
            pairs=pairs,
        )
    k.note("Add all three products in the middle.")
    k.sweep(range(0, ROW, VECTOR), assemble)


def _in_field(k: Builder, out: Span, pairs: Span) -> None:
    size = VECTOR if k.target.has("clmul", VECTOR) else LANE
    k.sweep(range(0, VECTOR, size), lambda first: field.multiply(out, pairs, first, size))
