"""Turns 64 rows of 512 bits, each from any bit of a string, into 512 words."""

from struct import Struct

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.vectors import LANE, gather_bytes, interleave_all, single_bits
from fwgen.plan.frobenius import COLUMNS, ROWS

ROW_SIZE = COLUMNS // 8
BLOCK_SIZE = ROWS * ROW_SIZE
ROW_SLACK = 8  # bytes that are read beyond a row
_ROW_ENTRY = Struct("<HB")  # the row's first byte; where its shift counts are in _SHIFT_COUNTS
ROW_TABLE_SIZE = ROWS * _ROW_ENTRY.size
_SHIFT_COUNTS = b"".join(Struct("<QQ").pack(shift, 8 - shift) for shift in range(8))


def row_entry(first_bit: int) -> bytes:
    return _ROW_ENTRY.pack(first_bit // 8, first_bit % 8 * 16)


def word_of_column(column: int) -> int:
    """Where a column ends up, counting on through later blocks. It is the same on every target."""
    block, lane, byte, bit = column // COLUMNS, column // 128 % 4, column // 8 % 16, column % 8
    return block * COLUMNS + bit * 64 + byte // 2 * 8 + lane * 2 + byte % 2


def transpose(k: Builder, words: Span, source: Span, rows: Span) -> None:
    """A narrow target takes the columns a vector's width at a time."""
    size = k.target.vector_size
    # The two passes see the block as 8 by 8 slots. Which way round depends on the first one.
    by_affine = k.target.has("affine")
    group_stride, part_stride = (8 * ROW_SIZE, ROW_SIZE) if by_affine else (ROW_SIZE, 8 * ROW_SIZE)
    slice_size = BLOCK_SIZE - ROW_SIZE + size

    k.note("Eight rows at a time: make a byte of each column.")
    with k.loop("group", 8) as group:
        entries = rows.part(group * (8 * _ROW_ENTRY.size), 8 * _ROW_ENTRY.size)
        with k.loop("columns", ROW_SIZE, size) as columns:
            loaded = [_load_row(k, source, entries, row, columns) for row in range(8)]
            slots = words.part(group * group_stride + columns, slice_size - 7 * group_stride)
            parts = _bytes_by_affine(k, loaded) if by_affine else _bytes_by_swaps(k, loaded)
            for i, part in enumerate(parts):
                slots.store(i * part_stride, part)

    k.note("Gather each column's eight bytes into a word.")
    with (
        k.loop("part", 8 * part_stride, part_stride) as start,
        k.loop("columns", ROW_SIZE, size) as at,
    ):
        slots = words.part(start + at, slice_size - 7 * part_stride)
        gathered = interleave_all([slots.load(i * group_stride, size) for i in range(8)], 8)
        for i, vector in enumerate(gathered):
            slots.store(i * group_stride, vector)


def _load_row(k: Builder, source: Span, entries: Span, row: int, columns: Expr) -> Expr:
    size = k.target.vector_size
    start = entries.load_word(row * _ROW_ENTRY.size, 2).named("row_start")
    bytes_ = source.part(start + columns if size < ROW_SIZE else start, size + ROW_SLACK)
    which = entries.load_word(row * _ROW_ENTRY.size + 2, 1).named("shift")
    counts = k.table("shift_counts", _SHIFT_COUNTS).part(which, 16)
    low, right = bytes_.load(0, size), counts.broadcast(0, size)
    if k.target.has("funnel_by"):
        return low.apply("funnel_by", bytes_.load(8, size), right).named("row")
    return (low >> right | bytes_.load(1, size) << counts.broadcast(8, size)).named("row")


def _bytes_by_swaps(k: Builder, rows: list[Expr]) -> list[Expr]:
    """Vector b gets, in byte j, column 8j + b."""
    for distance, mask in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        for i in (i for i in range(8) if not i & distance):
            moving = (rows[i] >> distance ^ rows[i + distance]) & k.splat(mask, rows[i].size, 8)
            rows[i], rows[i + distance] = rows[i] ^ moving << distance, rows[i + distance] ^ moving
    return rows


def _bytes_by_affine(k: Builder, rows: list[Expr]) -> list[Expr]:
    """Vector i gets, in byte 2b + j of each lane, that lane's column 16i + 8j + b."""
    size = rows[0].size
    identity = single_bits(k, size)
    order = [at // LANE * LANE + at % 2 * 8 + at % LANE // 2 for at in range(size)]
    return [
        gather_bytes(identity.apply("affine", squares, 0), "alternate_words", order)
        for squares in interleave_all(rows[::-1], 8)
    ]
