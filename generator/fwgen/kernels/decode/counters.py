"""Counters as bytes: the form that the public functions take."""

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.ir.values import ALIGNMENT
from fwgen.kernels.bits import clear, copy_bits
from fwgen.kernels.bytewise import equal_bytes, read_bytes
from fwgen.kernels.vectors import repeat_word, spread_largest
from fwgen.kernels.words import is_below, mask_of

_LARGEST = 255


def at_least(r: int, k: Builder, out: Span, counters: Span, threshold: Expr) -> None:
    """`counters` has r bytes or more."""
    size = k.target.vector_size
    wanted = repeat_word(threshold, 8)
    in_range = mask_of(is_below(threshold, _LARGEST + 1)).named("in_range")
    string = k.scratch("reached", out.size)
    clear(string.part(out.size - ALIGNMENT))

    def compare(at: Position, these: Expr) -> None:
        reached = equal_bytes(these.apply("max", wanted), these)
        string.store_word(at // 8, reached & in_range, size // 8)

    k.note("A counter has reached the threshold if it is the larger of the two.")
    read_bytes(counters.part(0, r), compare)
    copy_bits(out, string, r)


def largest(r: int, k: Builder, counters: Span) -> Expr:
    size = k.target.vector_size
    most = k.variable("most", k.splat(0, size, 8))
    read_bytes(counters.part(0, r), lambda _, these: most.set(most.get().apply("max", these)))
    lanes = k.scratch("lanes", size)
    lanes.store(0, spread_largest(most.get()))
    return lanes.load_word(0, 1)
