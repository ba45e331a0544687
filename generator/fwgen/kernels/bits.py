"""Bit strings in memory, read and written a vector at a time. Beyond its span, a string is zero."""

from collections.abc import Callable

from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.vectors import align_words, funnel, reverse_bits


def vector_bits(span: Span) -> int:
    return 8 * span.builder.target.vector_size


def bits_from(span: Span, first: Position) -> Expr:
    """The vector of bits that starts at any bit, inside the span or not."""
    low = _words_from(span, first // 64 * 8)
    if first % 64 == 0:
        return low
    return funnel(low, _words_from(span, first // 64 * 8 + 8), first % 64)


def bits_before(span: Span, end: Position) -> Expr:
    """Bits end - 1, end - 2 and so on, downwards."""
    return reverse_bits(bits_from(span, end - vector_bits(span)))


def _words_from(span: Span, at: Position) -> Expr:
    size = span.builder.target.vector_size
    past = at % size
    if past and ((at > -size and at < 0) or (at > span.size - size and at < span.size)):
        return align_words(span.load(at - past, size), span.load(at - past + size, size), past // 8)
    return span.load(at, size)


def low_bits(vector: Expr, count: Position) -> Expr:
    """Keep that many bits, which may be none or more than there are."""
    k = vector.builder
    if count >= 8 * vector.size:
        return vector
    if count <= 0:
        return k.zero(vector.size)
    kept = count % (8 * vector.size)  # a plain number, even in a loop
    return vector & k.constant(
        f"low_{kept}_bits", ((1 << kept) - 1).to_bytes(vector.size, "little")
    )


def write_bits(out: Span, bits: int, vector_at: Callable[[Position], Expr]) -> None:
    """Fill `out` with `bits` bits and then zeros. `vector_at` gives the vector from each bit."""
    k, width = out.builder, vector_bits(out)

    def write(first: Position) -> None:
        vector = vector_at(first) if first < bits else k.zero(width // 8)
        out.store(first // 8, low_bits(vector, bits - first))

    k.sweep(range(0, 8 * out.size, width), write)


def copy_bits(out: Span, source: Span, bits: int) -> None:
    write_bits(out, bits, lambda first: bits_from(source, first))
