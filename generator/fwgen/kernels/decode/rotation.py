"""Rotates the syndrome by one index, from its group's window, into a carry-save counter."""

from collections.abc import Callable
from dataclasses import dataclass

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.decode.barrel import Barrel
from fwgen.kernels.decode.routes import FRACTION_AT, OFFSET_AT, offset_bits, shift_at
from fwgen.kernels.lanes import load, store
from fwgen.kernels.logic import full_add, select
from fwgen.kernels.vectors import lane_numbers
from fwgen.kernels.words import mask_of_bit, shift_by_secret
from fwgen.plan.decoder.counting import Layout, barrel_lags

_UNROLL = 4  # more rows than any delay, so that a pass of the loop ends with no moves
_AHEAD = 2  # rows between a permutation of lanes, which is slow, and its last use


@dataclass(frozen=True)
class _Rotation:
    """A rotated row is low(placed(i)) | high(placed(i + 1)), where `barrel` gives row i."""

    barrel: Barrel
    placed: Callable[[Expr], Expr]
    low: Callable[[Expr], Expr]
    high: Callable[[Expr], Expr]


def _of_vectors(layout: Layout, k: Builder, window: Span, slot: Span) -> _Rotation:
    size, lanes = layout.row_size, layout.lanes
    own = [lane | lane * layout.r % lanes << FRACTION_AT for lane in range(lanes)]
    picks = (lane_numbers(k, "lane_and_fraction", own, 32) + slot.broadcast(0, size, 32)).named(
        "picks"
    )
    left = (picks >> shift_at(layout) & 63).named("left")
    right = (k.splat(32, size, 32) - left).named("right")
    levels = [
        (lag, (picks << 32 - OFFSET_AT - lag.bit_length()).apply("sar", 31).named("taken"))
        for lag in barrel_lags(layout.grouping)
    ]
    return _Rotation(
        Barrel(lambda i: window.load(i * size, size), levels),
        lambda row: picks.apply("permute_lanes", row),
        lambda row: row.apply("shr_or_zero", right),
        lambda row: row.apply("shl_or_zero", left),
    )


def _of_words(layout: Layout, k: Builder, window: Span, slot: Span) -> _Rotation:
    """A product with a power of two is a shift whose time does not depend on its count."""
    word = slot.load_word(0, 4)
    power = shift_by_secret(k.number(1), word >> shift_at(layout) & 31, left=True).named("power")
    half, *taken = (mask_of_bit(word, OFFSET_AT + bit) for bit in range(offset_bits(layout)))
    return _Rotation(
        Barrel(
            lambda i: select(half, window.load_word(8 * i), window.load_word(8 * i + 4)),
            list(zip(barrel_lags(layout.grouping), taken[::-1], strict=True)),
        ),
        lambda row: row,
        lambda row: (row >> 32) * power >> 32,
        lambda row: row * power,
    )


def add_rotation(
    layout: Layout,
    depth: int,
    k: Builder,
    *,
    carries: Span,
    window: Span,
    slot: Span,
    sums: Span | None = None,
    pending: Span | None = None,
) -> None:
    """`sums` and `pending` have `depth` planes. Those are added into `sums`, with the rotation."""
    size, plane = layout.row_size, carries.size
    rotation = (_of_vectors if layout.lanes > 1 else _of_words)(layout, k, window, slot)
    ahead = _AHEAD if layout.lanes > 1 else 1
    queue = [rotation.placed(rotation.barrel.output(i)) for i in range(ahead)]

    def step(i: Position) -> None:
        low = rotation.low(queue.pop(0))
        if i + ahead <= layout.rows:
            queue.append(rotation.placed(rotation.barrel.output(i + ahead)))
        carry = low | rotation.high(queue[0])
        for at in (level * plane + i * size for level in range(depth)):
            if sums and pending:
                total, carry = full_add(load(sums, at, size), load(pending, at, size), carry)
                store(sums, at, total)
        store(carries, i * size, carry)

    fed = max(0, layout.rows + 1 - ahead) // _UNROLL * _UNROLL
    k.note("For each row: select it, move its lanes, shift them, and add.")
    _carrying(k, [*rotation.barrel.lines, queue], fed, step)
    with k.pinned():
        for i in range(fed, layout.rows):
            step(i)


def _carrying(
    k: Builder, queues: list[list[Expr]], stop: int, step: Callable[[Position], None]
) -> None:
    """Do step(i) up to `stop`, in the order written. It leaves each queue as long as it was."""
    variables = [[k.variable("delayed", row) for row in queue] for queue in queues]

    def fetch() -> None:
        for queue, kept in zip(queues, variables, strict=True):
            queue[:] = [variable.get() for variable in kept]

    def steps(first: Position) -> None:
        with k.pinned():
            fetch()
            for i in range(_UNROLL):
                step(first + i)
            for queue, kept in zip(queues, variables, strict=True):
                for variable, row in zip(kept, queue, strict=True):
                    variable.set(row)

    k.sweep(range(0, stop, _UNROLL), steps)
    fetch()
