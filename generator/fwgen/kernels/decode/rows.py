"""Between an element's natural order and the rows of a Layout."""

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, copy_bits, repeat_bits, vector_bits
from fwgen.kernels.lanes import transpose
from fwgen.kernels.vectors import Vectors, lane_numbers
from fwgen.plan.decoder.counting import Layout


def funnel_lanes(low: Expr, high: Expr, right: Expr, left: Expr) -> Expr:
    """The 32 bits from bit `right` of each lane of `low` and `high`; `left` is 32 less that."""
    return low.view(32).apply("shr_or_zero", right) | high.view(32).apply("shl_or_zero", left)


def to_rows(layout: Layout, k: Builder, table: Span, syndrome: Span) -> None:
    lanes = layout.lanes
    k.note("Go round the ring as often as the last lane needs.")
    reach = layout.start(lanes - 1) + layout.table_rows * layout.row_bits
    repeated = repeat_bits(syndrome, layout.r, round_up(reach, vector_bits(table)) + 64)
    if lanes == 1:
        copy_bits(table, repeated, 8 * table.size)
        return
    k.note("Transpose: each lane is a stretch of the ring.")
    rows = Vectors(table, layout.row_size)

    def square(first: Position) -> None:
        stretches = [bits_from(repeated, layout.start(lane) + 32 * first) for lane in range(lanes)]
        for i, row in enumerate(transpose(stretches, 32)):
            rows[first + i] = row

    k.sweep(range(0, len(rows), lanes), square)


def from_rows(layout: Layout, k: Builder, out: Span, plane: Span) -> None:
    lanes, size = layout.lanes, k.target.vector_size
    if lanes == 1:
        copy_bits(out, plane, layout.r)
        return
    starts = [layout.start(lane) for lane in range(lanes)]
    last = (layout.rows - 1) // lanes * lanes
    rows = Vectors(plane, size)
    string = k.scratch("string", round_up(ceil_div(starts[-1], 8) + 4 * last + size, size))
    right = lane_numbers(k, "to_next_byte", [-start % 8 for start in starts], 32)
    left = lane_numbers(k, "from_next_byte", [32 - -start % 8 for start in starts], 32)

    def square(first: Position) -> None:
        moved = [
            funnel_lanes(rows[first + i], rows[first + i + 1], right, left) for i in range(lanes)
        ]
        for start, stretch in zip(starts, transpose(moved, 32), strict=True):
            string.store(ceil_div(start, 8) + 4 * first, stretch)

    k.note("Transpose. The ends of the lanes go first, since each runs over into the next.")
    string.store(string.size - size, k.zero(size))
    square(last)
    k.sweep(range(0, last, lanes), square)
    copy_bits(out, string, layout.r)
