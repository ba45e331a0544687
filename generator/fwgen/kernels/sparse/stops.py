"""Where a walk stops. For the term x^i, a stop is 2 (r - 1 - i) + 1. A rest's is even."""

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.sample.lists import ENTRY, entry, set_entry
from fwgen.kernels.sample.network import rows_for, sort_rows
from fwgen.kernels.words import is_below, mask_of
from fwgen.plan.sparse import WORD_BITS, Walk

COUNT_DIGITS = WORD_BITS.bit_length() - 1


def word_of(stop: Expr) -> Expr:
    return (stop >> COUNT_DIGITS + 1).named("word")


def count_of(stop: Expr) -> Expr:
    """How far left to shift the window."""
    return (~stop >> 1 & WORD_BITS - 1).named("count")


def list_in_order(walk: Walk, first: int, k: Builder, stops: Span, indices: Span) -> None:
    size, height = k.target.vector_size, rows_for(walk.steps, walk.lanes)
    rows = k.scratch("rows", height * size)
    k.sweep(range(0, rows.size, size), lambda at: rows.store(at, k.splat(-1, size)))
    with k.loop("i", walk.weight) as i:
        index = entry(indices, i)
        inside = is_below(index, first + walk.r)
        if first:
            inside ^= is_below(index, first)
        set_entry(rows, i, k.number(2 * (first + walk.r) - 1) - (index << 1) & mask_of(inside))
    with k.loop("i", len(walk.rests)) as i:
        set_entry(rows, i + walk.weight, (i + 1) * (2 * WORD_BITS * walk.reach))
    sort_rows(k, rows)
    k.note("Read down the columns.")
    for lane, start in enumerate(range(0, walk.steps, height)):
        with k.loop("row", min(height, walk.steps - start)) as row:
            set_entry(
                stops.part(ENTRY * start), row, rows.part(ENTRY * lane).load_word(row * size, ENTRY)
            )
