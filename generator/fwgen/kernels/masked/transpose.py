"""Turns 32-bit numbers into bit planes, and back. It is linear, so it takes no AND."""

from fwgen.ir.builder import Builder, Out
from fwgen.ir.span import Span
from fwgen.targets.circuit import WORD_SIZE

WORD_BITS = 8 * WORD_SIZE


def transpose_bits(rows: Span) -> None:
    """`rows` is 32 rows of whole vectors. With number n at word n // 32 of row n % 32, row b
    becomes the string of their bits b."""
    rows.builder.subroutine(
        f"transpose_32_rows_of_{rows.size // WORD_BITS}",
        "In each column of words, exchange bit j of row i with bit i of row j.",
        _transpose,
        rows=Out(rows),
    )


def _transpose(k: Builder, rows: Span) -> None:
    size = k.target.vector_size
    for distance in (16, 8, 4, 2, 1):
        half = distance * rows.size // WORD_BITS
        with k.loop("block", rows.size, 2 * half) as block, k.loop("i", half, size) as i:
            pair = rows.part(block + i, half + size)
            exchange_bits(pair.part(0, size), pair.part(half), distance)


def exchange_bits(first: Span, second: Span, distance: int) -> None:
    """Of two vectors, swap bit i + distance of the first with bit i of the second, for each i
    that lacks the bit `distance`."""
    a, b = (vector.load(0, vector.size).view(WORD_BITS) for vector in (first, second))
    moved = (a >> distance ^ b) & sum(1 << i for i in range(WORD_BITS) if not i & distance)
    first.store(0, a ^ moved << distance)
    second.store(0, b ^ moved)
