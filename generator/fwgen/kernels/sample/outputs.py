"""Ternary outputs, from the string of nonzero coefficients and that of negative ones."""

from fwgen.ir.builder import Builder
from fwgen.ir.span import Span
from fwgen.kernels.bits import copy_exactly, spread_bits
from fwgen.kernels.bytewise import bits_as_bytes, write_bytes
from fwgen.kernels.sample.strings import Strings


def write_ternary(_length: int, k: Builder, out: Span, support: Span, negative: Span) -> None:
    k.note("Make a byte of each coefficient.")
    write_bytes(out, lambda at: bits_as_bytes(support, at) & (bits_as_bytes(negative, at) | 1))


def write_packed(length: int, k: Builder, out: Span, support: Span, negative: Span) -> None:
    k.note("The low bit of a pair says zero, and the high bit says +1.")
    strings = Strings(k, length)
    zero, plus = strings.new("zero"), strings.new("plus")
    strings.set(zero, lambda s: ~s, support)
    strings.set(plus, lambda s, n: s & ~n, support, negative)
    low, high = spread_bits(zero, length), spread_bits(plus, length)
    Strings(k, 2 * length).set(low, lambda a, b: a | b << 1, low, high)
    copy_exactly(out, low, 2 * length)
