"""Lists of secret 32-bit numbers, searched and rearranged without a secret address."""

from collections.abc import Callable
from functools import reduce
from operator import or_

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear, copy_exactly
from fwgen.kernels.vectors import equal_lanes, lane_numbers
from fwgen.kernels.words import is_below, mask_of, population_count

ENTRY = 4  # bytes
NO_INDEX = 2**32 - 1
SPARE = 32  # entries after a list, which a search may read
_SCANNED_AT_ONCE = 4
# From a source's number and the repeats before it: how often to repeat it, and its values.
Source = Callable[[Position, Expr], tuple[Expr, list[Expr]]]
# From a source's number and how many were accepted before it: 1 to accept it, and its value.
Offer = Callable[[Position, Expr], tuple[Expr, Expr]]


def narrowest(length: int) -> int:
    """The bytes of an entry that holds any index, and NO_INDEX cut short. Searches gain by it."""
    return 2 if length < 2**16 else ENTRY


def list_size(count: int, width: int = ENTRY) -> int:
    return round_up(width * count, 64) + ENTRY * SPARE


def new_list(k: Builder, name: str, count: int, width: int = ENTRY, *, blank: bool = False) -> Span:
    """Beyond `count`, or throughout if blank, it holds NO_INDEX as far as any search reads."""
    size = k.target.vector_size
    entries = k.scratch(name, list_size(count, width))
    start = 0 if blank else width * count // size * size
    k.sweep(range(start, entries.size, size), lambda at: entries.store(at, k.splat(-1, size)))
    return entries


def copied_list(indices: Span) -> Span:
    """A caller's indices, with the room after them that a search needs."""
    listed = new_list(indices.builder, "listed", indices.size // ENTRY)
    copy_exactly(listed, indices, 8 * indices.size)
    return listed


def entry(entries: Span, i: Position | Expr, width: int = ENTRY) -> Expr:
    return _place(entries, i, width).load_word(0, width)


def set_entry(entries: Span, i: Position | Expr, value: Expr, width: int = ENTRY) -> None:
    _place(entries, i, width).store_word(0, value, width)


def _place(entries: Span, i: Position | Expr, width: int) -> Span:
    return entries.part(i, width, width) if isinstance(i, Expr) else entries.part(width * i, width)


def counting_lanes(k: Builder) -> Expr:
    return lane_numbers(k, "lane_numbers", range(k.target.vector_size // ENTRY), 32)


def nearest_later(entries: Span, count: int, at: Expr, width: int) -> Expr:
    """For the vector of entries at byte `at`: zero where an entry equals a later one."""
    k, size = entries.builder, entries.builder.target.vector_size
    these = entries.load(at, size).view(8 * width)
    nearest = k.variable("nearest", k.splat(-1, size, 8 * width))
    with k.loop("distance", k.number(width * count) - at, width * _SCANNED_AT_ONCE) as distance:
        window = entries.part(at + distance, size + width * _SCANNED_AT_ONCE)
        later = [window.load(width * (i + 1), size) for i in range(_SCANNED_AT_ONCE)]
        if k.target.has("equal"):
            found = reduce(or_, (equal_lanes(these, other) for other in later))
            nearest.set(found.apply("and_not", nearest.get()))
        else:
            a, b, c, d = (these ^ other for other in later)
            least = a.apply("min", b).apply("min", c.apply("min", d))
            nearest.set(nearest.get().apply("min", least))
    return nearest.get()


def differences_from_later(entries: Span, count: int, width: int = ENTRY) -> Span:
    """A list that is zero where an entry equals a later one, or is NO_INDEX."""
    k = entries.builder
    differences = k.scratch("differences", round_up(width * count, k.target.vector_size))
    with k.loop("at", differences.size, k.target.vector_size) as at:
        differences.store(at, nearest_later(entries, count, at, width))
    return differences


def first_accepted(k: Builder, sources: int, source: Offer, count: int) -> tuple[Span, Expr]:
    """A list of the first `count` accepted values or else NO_INDEX, and how many were accepted.

    Each moves down by the number of gaps below it, lowest bit first, so that no two ever meet.
    """
    size, found = k.target.vector_size, k.variable("found", 0)
    held = round_up(ENTRY * sources, size)
    successors, gaps = (k.scratch(name, 2 * held) for name in ("successors", "gaps"))
    for empty in (successors, gaps):
        clear(empty.part(held - size))

    def describe(i: Position) -> None:
        before, rejected = found.get(), skipped.get()
        accepted, value = source(i, before)
        set_entry(successors, i, value + 1 & mask_of(accepted))
        set_entry(gaps, i, rejected & mask_of(accepted))
        found.set(before + accepted)
        skipped.set(rejected + (accepted ^ 1))

    skipped = k.variable("skipped", 0)
    k.sweep(range(sources), describe)
    k.note("Close the gaps, by each bit of their number.")
    distance = k.variable("distance", ENTRY, secret=False)
    with k.repeat_while(distance, "<", ENTRY * sources):
        step = distance.get()
        with k.loop("at", held, size) as at:
            places = at, at + step
            here, there = (gaps.load(place, size).view(32) for place in places)
            leaves, comes = ((each << 31).apply("sar", 31) for each in (here, there))
            gaps.store(at, (leaves.apply("and_not", here) | comes & there) >> 1)
            here, there = (successors.load(place, size).view(32) for place in places)
            successors.store(at, leaves.apply("and_not", here) | comes & there)
        distance.set(step + step)
    first = new_list(k, "indices", count)
    k.sweep(
        range(0, ENTRY * count, size),
        lambda at: first.store(at, successors.load(at, size).view(32) - 1),
    )
    first.store(ENTRY * count, k.splat(-1, size))
    return first, found.get()


def select_by_rank(k: Builder, sources: int, source: Source, outs: list[Span], count: int) -> None:
    """Repeat each source's values as often as it says, into the first `count` entries of `outs`.

    Entry j gets the sum of the changes of value at all sources that start at or before j.
    """
    size, record = k.target.vector_size, ENTRY * (1 + len(outs))
    records = k.scratch("records", record * sources)
    start = k.variable("start", 0)
    previous = [k.variable("previous", 0) for _ in outs]

    def describe(i: Position) -> None:
        before = start.get()
        repeats, values = source(i, before)
        records.store_word(record * i, before, ENTRY)
        for field, (value, last) in enumerate(zip(values, previous, strict=True), 1):
            records.store_word(record * i + ENTRY * field, value ^ last.get(), ENTRY)
            last.set(value)
        start.set(before + repeats)

    k.sweep(range(sources), describe)
    ranks = k.variable("ranks", counting_lanes(k), secret=False)
    with k.loop("at", ENTRY * count, size) as at:
        sums = [k.variable("selected", k.zero(size)) for _ in outs]
        these = ranks.get()

        def add_change(i: Position) -> None:
            not_yet = (these - records.broadcast(record * i, size, 32)).apply("sar", 31)
            for field, selected in enumerate(sums, 1):
                change = records.broadcast(record * i + ENTRY * field, size, 32).view(32)
                selected.set(selected.get() ^ not_yet.apply("and_not", change))

        k.sweep(range(sources), add_change)
        for out, selected in zip(outs, sums, strict=True):
            out.store(at, selected.get())
        ranks.set(these + size // ENTRY)


def bits_to_indices(length: int, k: Builder, indices: Span, string: Span) -> None:
    count = indices.size // ENTRY
    k.note("Give each index the 32 bits that hold it, their position and the weight before them.")
    chunks, places = new_list(k, "chunks", count), new_list(k, "places", count)
    position = k.variable("position", 0)

    def chunk(i: Position, before: Expr) -> tuple[Expr, list[Expr]]:
        bits = entry(string, i)
        weight, place = population_count(bits), position.get() | before & 31
        position.set(position.get() + 32)
        return weight, [bits, place]

    select_by_rank(k, ceil_div(length, 32), chunk, [chunks, places], count)
    k.note("Find its bit among those 32, by halves.")
    with k.loop("i", count) as i:
        bits, place = entry(chunks, i), entry(places, i)
        rank, index = i - place & 31, place & ~31
        for width in (16, 8, 4, 2, 1):
            lower = population_count(bits & (1 << width) - 1)
            above = mask_of(is_below(rank, lower) ^ 1).named("above")
            bits ^= (bits ^ bits >> width) & above
            rank, index = rank - (lower & above), index | above & width
        set_entry(indices, i, index)
