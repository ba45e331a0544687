"""Whole elements: bytes in and out, sum, weight, product and square."""

from collections.abc import Callable
from functools import partial

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.semantics import join
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, write_bits
from fwgen.kernels.ring.product import multiply_and_reduce
from fwgen.kernels.vectors import LANE, gather_lanes, interleave, map_bytes
from fwgen.kernels.words import population_count
from fwgen.plan.ring import RingPlan


def from_bytes(ring: RingPlan, k: Builder, out: Span, source: Span) -> None:
    to_bytes(ring, k, out, source)
    k.note("Clear the padding.")
    size, at = k.target.vector_size, ring.size
    zero = k.number(0).named("zero")
    while at % size:
        width = min(at & -at, 8)
        out.store_word(at, zero, width)
        at += width
    k.sweep(range(at, out.size, size), lambda i: out.store(i, k.zero(size)))


def to_bytes(ring: RingPlan, k: Builder, out: Span, source: Span) -> None:
    k.note("Copy exactly the bytes of an element: by vectors, then in ever smaller steps.")
    size, whole = k.target.vector_size, ring.r // 8
    at = whole // size * size
    k.sweep(range(0, at, size), lambda i: out.store(i, source.load(i, size)))
    for width in (8, 4, 2, 1):
        while at + width <= whole:
            out.store_word(at, source.load_word(at, width), width)
            at += width
    if ring.r % 8:
        out.store_word(whole, source.load_word(whole, 1) & (1 << ring.r % 8) - 1, 1)


def add(ring: RingPlan, k: Builder, out: Span, a: Span, b: Span) -> None:
    write_bits(out, ring.r, lambda first: bits_from(a, first) ^ bits_from(b, first))


def weight(ring: RingPlan, k: Builder, a: Span) -> None:
    size = k.target.vector_size
    if not k.target.has("popcount"):
        k.result(_sum_words(a.part(0, round_up(ring.size, 8)), population_count))
        return
    k.note("Count in each 64-bit lane, then add the lanes.")
    counts = k.variable("counts", k.zero(size))
    k.sweep(
        range(0, a.size, size),
        lambda i: counts.set(counts.get() + a.load(i, size).apply("popcount")),
    )
    lanes = k.scratch("lanes", size)
    lanes.store(0, counts.get())
    k.result(_sum_words(lanes, lambda count: count))


def _sum_words(words: Span, term: Callable[[Expr], Expr]) -> Expr:
    k = words.builder
    running = k.variable("total", 0)
    k.sweep(
        range(0, words.size, 8), lambda i: running.set(running.get() + term(words.load_word(i)))
    )
    return running.get()


def multiply(ring: RingPlan, k: Builder, out: Span, a: Span, b: Span) -> None:
    plan = ring.products[k.target.name]
    with k.flattened(ring.unrolled):
        multiply_and_reduce(plan.multiplier, plan.words, partial(_reduce, ring), out, a, b)


def square(ring: RingPlan, k: Builder, out: Span, a: Span) -> None:
    _reduce(ring, out, unreduced_square(a, ring.r))


def _reduce(ring: RingPlan, out: Span, wide: Span) -> None:
    out.builder.note(f"Reduce: x^{ring.r} is 1, so add the upper part to the lower.")
    write_bits(out, ring.r, lambda first: bits_from(wide, first) ^ bits_from(wide, first + ring.r))


def unreduced_square(a: Span, bits: int) -> Span:
    k, size = a.builder, a.builder.target.vector_size
    k.note("Square: bit i moves to bit 2i.")
    wide = k.scratch("square", round_up(2 * bits, 8 * size) // 8)

    def spread(at: Position) -> None:
        vector = a.load(at, size)
        low = map_bytes(vector, "spread_low_nibble", _spread_nibble)
        high = map_bytes(vector, "spread_high_nibble", lambda byte: _spread_nibble(byte >> 4))
        halves = interleave(low, high, 8)
        lanes = [(half, lane) for lane in range(size // LANE) for half in halves]
        wide.store(2 * at, gather_lanes(lanes[: size // LANE], vector))
        wide.store(2 * at + size, gather_lanes(lanes[size // LANE :], vector))

    k.sweep(range(0, wide.size // 2, size), spread)
    return wide


def _spread_nibble(byte: int) -> int:
    return join((byte >> bit & 1 for bit in range(4)), 2)
