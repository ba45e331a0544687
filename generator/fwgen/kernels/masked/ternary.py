"""Ternary outputs as circuits. Only the signs of the support need an AND."""

from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import copy_exactly
from fwgen.kernels.sample.strings import Strings
from fwgen.targets.circuit import WORD_SIZE


def write_ternary(length: int, k: Builder, out: Span, support: Span, negative: Span) -> None:
    strings, size = Strings(k, length), ceil_div(length, 8)
    minus, coefficients = strings.new("minus"), k.scratch("coefficients", 8 * size)
    strings.set(minus, lambda s, n: s & n, support, negative)

    def expand(at: Position) -> None:
        for half in range(2):
            ones, signs = (_to_bytes(x.load_word(at, 1) >> 4 * half & 15) for x in (support, minus))
            filled = signs
            for distance in (1, 2, 4):
                filled ^= filled << distance
            coefficients.store_word(8 * at + WORD_SIZE * half, ones ^ signs ^ filled, WORD_SIZE)

    k.note("Make a byte of each coefficient.")
    k.sweep(range(size), expand)
    copy_exactly(out, coefficients, 8 * length)


def _to_bytes(nibble: Expr) -> Expr:
    pairs = nibble ^ nibble << 14
    return (pairs ^ pairs << 7) & 0x01010101


def write_packed(length: int, k: Builder, out: Span, support: Span, negative: Span) -> None:
    k.note("The low bit of a pair says zero, and the high bit says +1.")
    strings, size = Strings(k, length), ceil_div(length, 16) * 2
    zero, plus, pairs = strings.new("zero"), strings.new("plus"), k.scratch("pairs", 2 * size)
    strings.set(zero, lambda s: ~s, support)
    strings.set(plus, lambda s, n: n.apply("and_not", s), support, negative)

    def interleave(at: Position) -> None:
        low, high = (_spread(x.load_word(at, 2)) for x in (zero, plus))
        pairs.store_word(2 * at, low ^ high << 1, WORD_SIZE)

    k.sweep(range(0, size, 2), interleave)
    copy_exactly(out, pairs, 2 * length)


def _spread(bits: Expr) -> Expr:
    for distance, kept in ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
        bits = (bits ^ bits << distance) & kept
    return bits
