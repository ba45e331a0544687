"""Ternary outputs, from the string of nonzero coefficients and that of negative ones."""

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.ir.values import Kind
from fwgen.kernels.bits import copy_exactly, spread_bits
from fwgen.kernels.sample.strings import Strings
from fwgen.kernels.vectors import equal_lanes, single_bits


def write_ternary(k: Builder, out: Span, support: Span, negative: Span) -> None:
    size = k.target.vector_size

    def coefficients(first: Position) -> Expr:
        return _bits_as_bytes(support, first) & (_bits_as_bytes(negative, first) | 1)

    k.note("Make a byte of each coefficient.")
    whole = out.size // size * size
    k.sweep(range(0, whole, size), lambda first: out.store(first, coefficients(first)))
    if whole < out.size:
        last = k.scratch("last_coefficients", size)
        last.store(0, coefficients(whole))
        copy_exactly(out.part(whole), last, 8 * (out.size - whole))


def _bits_as_bytes(string: Span, first: Position) -> Expr:
    k, size = string.builder, string.builder.target.vector_size
    if k.target.has("expand_mask"):
        return k.op(
            "expand_mask", string.load_mask(first // 8), kind=Kind.VECTOR, size=size, lane=8
        )
    eightfold = k.constant("each_byte_eight_times", [at // 8 for at in range(size)])
    own_byte = string.broadcast(first // 8, size, size).apply("shuffle_bytes", eightfold)
    return equal_lanes((own_byte & single_bits(k, size)).view(8), single_bits(k, size))


def write_packed(length: int, k: Builder, out: Span, support: Span, negative: Span) -> None:
    k.note("The low bit of a pair says zero, and the high bit says +1.")
    strings = Strings(k, length)
    zero, plus = strings.new("zero"), strings.new("plus")
    strings.set(zero, lambda s: ~s, support)
    strings.set(plus, lambda s, n: s & ~n, support, negative)
    low, high = spread_bits(zero, length), spread_bits(plus, length)
    Strings(k, 2 * length).set(low, lambda a, b: a | b << 1, low, high)
    copy_exactly(out, low, 2 * length)
