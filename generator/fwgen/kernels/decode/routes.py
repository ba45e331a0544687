"""Sorts a key's indices into the groups of a Layout, and says how to rotate by each.

A route has a slot of 32 bits for each index. From the lowest bit up, a slot has:

    5 bits   b, where index - lead = start(b) + x and x is as small as it can be
    n bits   b * r mod 2^n, for 2^n lanes; with a lane's own such number, it may carry
    6 bits   31 - x mod 32, the shift to the left
    from OFFSET_AT, x / 32, whose upper bits are the bucket

Where the layout funnels, x counts as if buckets did not overlap, and the shift's field is wider: it
has the complement of 1 + x's place in its bucket. A lane's carry then takes that 1 away.
"""

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear
from fwgen.kernels.bytewise import write_bytes
from fwgen.kernels.sample.lists import ENTRY, counting_lanes, entry, new_list, set_entry
from fwgen.kernels.vectors import equal_lanes, spread_largest
from fwgen.kernels.words import mask_of, quotient, smaller
from fwgen.plan.decoder.counting import Layout

FRACTION_AT, OFFSET_AT = 5, 18
_X_AT, _RANK_AT = 4, 24  # in a key, which has b below them
_TILE = 4  # vectors of slots that are filled together


def shift_at(layout: Layout) -> int:
    return FRACTION_AT + layout.lanes.bit_length() - 1


def offset_bits(layout: Layout) -> int:
    """Of x / 32, the bits that are below the bucket."""
    return (layout.grouping * layout.row_bits // 32).bit_length() - 1


def _bucket_at(layout: Layout) -> int:
    return _X_AT + 5 + offset_bits(layout)


def arrange(layout: Layout, k: Builder, route: Span, indices: Span) -> None:
    keys, buckets = _keys(layout, k, indices)
    slots = _gather(layout, k, keys, _wanted(layout, k, buckets))
    k.note("Turn each key into a slot.")
    write_bytes(route, lambda at: _slot(layout, slots.load(at, k.target.vector_size).view(32)))


def _keys(layout: Layout, k: Builder, indices: Span) -> tuple[Span, Span]:
    """A key has b, x, and a rank from 1 among the indices of its bucket."""
    r, count, lanes, size = layout.r, layout.weight, layout.lanes, k.target.vector_size
    keys, buckets = new_list(k, "keys", count), new_list(k, "buckets", count)
    # A shift is by 1 to 32 bits. With whole words, the row before gives only its upper half.
    lead = (layout.row_bits - 31) % r
    k.note("Split each index into a lane and a place in it.")
    with k.loop("i", count) as i:
        behind = entry(indices, i) - lead
        x = (behind + (mask_of(behind >> 63) & r)).named("x")
        key = x << _X_AT
        if lanes > 1:
            lane = quotient(x * lanes + (lanes - 1), r, lanes * r).named("lane")
            x = (x - (lane * r >> lanes.bit_length() - 1)).named("x")
            key = _spaced_out(layout, x) << _X_AT | lane
        set_entry(keys, i, key)
        set_entry(buckets, i, key & -(1 << _bucket_at(layout)))
    k.note("Rank each among those that follow it in its bucket.")
    with k.loop("at", ENTRY * count, size) as at:
        these, rank = buckets.load(at, size).view(32), k.variable("rank", k.splat(0, size, 32))
        with k.loop("distance", k.number(ENTRY * count) - at, ENTRY) as distance:
            rank.set(rank.get() - equal_lanes(these, buckets.load(at + distance, size)))
        keys.store(at, keys.load(at, size) | rank.get() << _RANK_AT)
    return keys, buckets


def _spaced_out(layout: Layout, x: Expr) -> Expr:
    if not layout.funnels:
        return x
    bucket = smaller(quotient(x, 32 * layout.stride, layout.r), layout.buckets - 1)
    return x + (bucket.named("bucket") << 5)


def _wanted(layout: Layout, k: Builder, buckets: Span) -> Span:
    """For each slot, the rank and the bucket of its key."""
    size, groups = k.target.vector_size, layout.groups
    k.note("Count the indices in each bucket.")
    left = k.scratch("left_in_bucket", round_up(ENTRY * layout.buckets, size))
    numbers = k.variable("bucket_numbers", counting_lanes(k) << _bucket_at(layout))
    with k.loop("at", left.size, size) as at:
        these, found = numbers.get(), k.variable("found", k.splat(0, size, 32))
        with k.loop("i", ENTRY * layout.weight, ENTRY) as i:
            found.set(found.get() - equal_lanes(these, buckets.broadcast(i, size, 32)))
        left.store(at, these | found.get() << _RANK_AT)
        numbers.set(these + (size // ENTRY << _bucket_at(layout)))

    k.note("Each group takes the highest ranks of the fullest bucket.")
    widest = round_up(ENTRY * groups[0], size)
    wanted = k.scratch("wanted", round_up(ENTRY * layout.weight + widest, _TILE * size))
    clear(wanted)
    sizes, filled = k.table("group_sizes", bytes(groups)), k.variable("filled", 0, secret=False)
    with k.loop("group", len(groups)) as group:
        most = k.variable("most", left.load(0, size).view(32))
        k.sweep(
            range(size, left.size, size),
            lambda at: most.set(most.get().apply("max", left.load(at, size))),
        )
        fullest = spread_largest(most.get()).named("fullest")
        taken = sizes.broadcast(group, size, 8).view(32) << _RANK_AT

        def take(at: Position) -> None:
            these = left.load(at, size).view(32)
            left.store(at, these - (equal_lanes(these, fullest) & taken))

        k.sweep(range(0, left.size, size), take)
        start = filled.get()
        for first in range(0, groups[0], size // ENTRY):
            below = counting_lanes(k) + first << _RANK_AT
            wanted.part(start, widest).store(ENTRY * first, fullest - below)
        filled.set(start + (sizes.load_word(group, 1) << 2))
    return wanted


def _gather(layout: Layout, k: Builder, keys: Span, wanted: Span) -> Span:
    size = k.target.vector_size
    k.note("Each slot meets every key. Its own is the least that is not below what it wants.")
    with k.loop(
        "at", ceil_div(ENTRY * layout.weight, _TILE * size) * _TILE * size, _TILE * size
    ) as at:
        tile = wanted.part(at, _TILE * size)
        wants = [tile.load(i * size, size).view(32) for i in range(_TILE)]
        least = [k.variable("least_excess", k.splat(-1, size, 32)) for _ in wants]
        with k.loop("i", ENTRY * layout.weight, ENTRY) as i:
            key = keys.broadcast(i, size, 32).view(32)
            for excess, want in zip(least, wants, strict=True):
                excess.set(excess.get().apply("min", key - want))
        for n, (excess, want) in enumerate(zip(least, wants, strict=True)):
            tile.store(n * size, excess.get() + want)
    return wanted


def _slot(layout: Layout, key: Expr) -> Expr:
    lane, x = key & (1 << _X_AT) - 1, (key & (1 << _RANK_AT) - 1) >> _X_AT
    fraction = key.builder.splat(0, key.size, 32)
    for bit in range(_X_AT):
        if layout.r % layout.lanes >> bit & 1:
            fraction += lane << bit
    last = 32 * layout.grouping - 1
    shift = ((x & last) + 1 ^ last if layout.funnels else x & 31 ^ 31) << shift_at(layout)
    return lane | (fraction & layout.lanes - 1) << FRACTION_AT | shift | x >> 5 << OFFSET_AT
