"""From secret indices to a bit string. Every index meets every vector of the string."""

from collections.abc import Callable
from functools import partial, reduce
from operator import or_

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.sample.lists import ENTRY, counting_lanes, entry
from fwgen.kernels.sample.strings import Strings
from fwgen.kernels.vectors import equal_lanes, repeat_word, single_bits, total
from fwgen.kernels.words import is_zero, mask_of, shift_by_secret

_TILE = 8  # vectors of the string that are summed in registers


def indices_to_bits(indices: Span, length: int, count: int) -> Span:
    """A new string, from a list of distinct indices."""
    k, size = indices.builder, Strings(indices.builder, length).size
    by_groups = k.target.has("shuffle_bytes")
    string = k.scratch(
        "string", round_up(size, _TILE * k.target.vector_size) if by_groups else size
    )
    k.subroutine(
        f"scatter_{count}_of_{length}",
        f"Set string to have ones at the first {count} indices.",
        partial(_by_groups if by_groups else _one_by_one, count),
        string=Out(string),
        indices=indices,
    )
    return string.part(0, size)


def set_bit(string: Span, index: Expr, wanted: Expr) -> Expr:
    """Set a bit if `wanted` is 1. Gives 1 if that changed it."""
    k, size = string.builder, string.builder.target.vector_size
    bit = repeat_word(shift_by_secret(wanted, index & 31, left=True), 32)
    distance = k.variable("distance", repeat_word(index >> 5, 32) - counting_lanes(k))
    changed = k.variable("changed", k.zero(size))

    def visit(at: Position) -> None:
        here, old = equal_lanes(distance.get(), k.zero(size)) & bit, string.load(at, size)
        string.store(at, old | here)
        changed.set(changed.get() | old.apply("and_not", here))
        distance.set(distance.get() - size // ENTRY)

    k.sweep(range(0, string.size, size), visit)
    lanes = k.scratch("changed_lanes", size)
    lanes.store(0, changed.get())
    any_lane = reduce(or_, (lanes.load_word(at) for at in range(0, size, 8)))
    return is_zero((any_lane | any_lane >> 32) & 2**32 - 1) ^ 1


def _one_by_one(count: int, k: Builder, string: Span, indices: Span) -> None:
    size = k.target.vector_size
    k.sweep(range(0, string.size, size), lambda at: string.store(at, k.zero(size)))
    with k.loop("i", count) as i:
        index = entry(indices, i)
        bit = shift_by_secret(k.number(1), index & 63, left=True).named("bit")
        home = (index >> 6 << 3).named("home")
        with k.loop("at", string.size, 8) as at:
            string.store_word(at, string.load_word(at) | bit & mask_of(is_zero(home ^ at)))


def _by_groups(count: int, k: Builder, string: Span, indices: Span) -> None:
    """An index names a vector of the string (its row), a byte of that vector, and a bit.

    For a group of indices, a byte can say which of them it is the byte of, or the row of. The AND
    of those is the set that falls in one byte of the string, and one look-up gives their bits.
    """
    size, by_affine = k.target.vector_size, k.target.has("affine")
    group = 8 if by_affine else 4
    listed = round_up(count, group) * ENTRY
    keys = k.scratch("keys", round_up(listed, size))
    # For each group: who is in each byte, the look-up table, and who is in each row.
    records = k.scratch("records", 3 * size * listed // (group * ENTRY))
    counting = k.constant("byte_numbers", range(size)).view(8)

    def for_each_group(
        field: int, key: Callable[[Expr], Expr], summary: Callable[[list[Expr]], Expr]
    ) -> None:
        k.sweep(
            range(0, keys.size, size),
            lambda at: keys.store(at, key(indices.load(at, size).view(32))),
        )

        def describe(g: Position) -> None:
            members = [
                keys.broadcast((g * group + i) * ENTRY, size, 8).view(8) for i in range(group)
            ]
            records.store((3 * g + field) * size, summary(members))

        k.sweep(range(listed // (group * ENTRY)), describe)

    def who_equals(wanted: Expr, members: list[Expr]) -> Expr:
        return total(equal_lanes(member, wanted) & 1 << i for i, member in enumerate(members))

    def sums_of_subsets(members: list[Expr]) -> Expr:
        has = (
            k.constant(f"nibbles_with_bit_{i}", [255 * (n >> i & 1) for n in range(size)])
            for i in range(group)
        )
        return total(member & chosen for member, chosen in zip(members, has, strict=True))

    k.note(f"For each group of {group} indices, find their bytes, and tabulate their bits.")
    for_each_group(0, lambda index: index >> 3 & size - 1, partial(who_equals, counting))
    if by_affine:
        matrix_rows = k.constant("bits_downwards", [*range(7, -1, -1)] * (size // 8))
        for_each_group(1, lambda index: index & 7, partial(who_equals, matrix_rows))
    else:
        for_each_group(
            1, lambda index: single_bits(k, size).apply("shuffle_bytes", index & 7), sums_of_subsets
        )

    row_shift = (8 * size).bit_length() - 1
    with k.loop("row", string.size // size, _TILE) as row:
        within = (row & size - 1).named("row_in_slab")
        with k.when(within, "==", 0):
            k.note(f"Find who is in each of the next {size} rows.")
            first = repeat_word(row, 32)

            def row_key(index: Expr) -> Expr:
                return ((index >> row_shift) - first).apply("min", k.splat(255, size, 32))

            for_each_group(2, row_key, partial(who_equals, counting))
        k.note("Add every group's bits to a tile of rows.")
        sums = [k.variable("row_bits", k.zero(size)) for _ in range(_TILE)]
        with k.loop("record", records.size, 3 * size) as record:
            in_byte, table = (records.part(record, 2 * size).load(at, size) for at in (0, size))
            in_rows = records.part(record + within + 2 * size, _TILE)
            for i, row_bits in enumerate(sums):
                who = in_byte & in_rows.broadcast(i, size, 8)
                bits = (
                    who.apply("affine", table, 0)
                    if by_affine
                    else table.apply("shuffle_bytes", who)
                )
                row_bits.set(row_bits.get() ^ bits)
        tile = string.part(row * size, _TILE * size)
        for i, row_bits in enumerate(sums):
            tile.store(i * size, row_bits.get())
