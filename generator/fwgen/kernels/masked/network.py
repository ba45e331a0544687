"""Batcher's merge exchange (Knuth's Algorithm 5.2.2M), on bit planes.

Each phase of it, for p = ..., 4, 2, 1, compares only numbers whose places differ in the bit p. So a
plane is kept as two strings, in order: `first` has the places that lack that bit, and `second` the
others. A layer then compares one string with a shift of the other, and leaves no lane idle.
Padding is all ones and stays where it is, so vectors that hold nothing else are skipped.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.masked.transpose import WORD_BITS, exchange_bits
from fwgen.targets.circuit import WORD_SIZE


@dataclass(frozen=True)
class Layout:
    """Where `count` numbers lie in 32 planes. Before and after sorting, the two strings of a plane
    are its lower and its upper half. Sizes are in bytes."""

    count: int
    vector_size: int

    @property
    def half(self) -> int:
        return max(self.vector_size, (1 << (self.count - 1).bit_length()) // 16)

    @property
    def second(self) -> int:
        """Where that string starts. A shift reaches into the padding after each."""
        return self.half + 2 * self.vector_size

    @property
    def stride(self) -> int:
        return 2 * self.second

    @property
    def size(self) -> int:
        return WORD_BITS * self.stride

    def word_of(self, place: Expr) -> Expr:
        """Where in a plane the word with that place is."""
        in_second = place >> (8 * self.half).bit_length() - 1
        return (place >> 5) * WORD_SIZE + in_second * (self.second - self.half)

    def vector(self, data: Span, plane: int, first: Position) -> Expr:
        """The bits of a plane from that place on."""
        gap = 0 if first < 8 * self.half else self.second - self.half
        return data.load(plane * self.stride + gap + first // 8, self.vector_size)


def sort_planes(layout: Layout, wanted: int, k: Builder, data: Span) -> None:
    """Sort upwards. Only the lowest `wanted` planes are right afterwards."""
    network = _Network(layout, data)
    phases = list(_halvings(8 * layout.half, 1))
    for phase in phases:
        k.note(f"Sort each run of numbers that lie {phase} apart.")
        if phase != phases[0]:
            network.regroup(phase, WORD_BITS)
        network.merge(phase, wanted if phase == 1 else WORD_BITS)
    k.note("Put the bits that are wanted back in their order.")
    for phase in reversed(phases[1:]):
        network.regroup(phase, wanted)


def _halvings(start: int, last: int) -> Iterator[int]:
    while start >= last:
        yield start
        start //= 2


@dataclass(frozen=True)
class _Network:
    layout: Layout
    data: Span

    def merge(self, phase: int, wanted: int) -> None:
        """One phase. Its last layer moves only the lowest `wanted` planes."""
        count, second = self.layout.count, self.layout.second
        seconds = count // (2 * phase) * phase + max(0, count % (2 * phase) - phase)
        firsts = count - seconds
        shifts = [s for s in _halvings(4 * self.layout.half, phase) if s < firsts]
        if seconds:
            self._compare(0, second, seconds, WORD_BITS if shifts else wanted)
        raised = 0
        for shift in shifts:
            moved = wanted if shift == phase else WORD_BITS
            if shift >= WORD_BITS:
                self._compare(second, shift // 8, firsts - shift, moved)
            else:
                self._slide(shift - raised, seconds)
                self._compare(second, 0, firsts, moved)
                raised = shift
        if raised:
            self._slide(-raised, seconds)

    def regroup(self, phase: int, moved: int) -> None:
        """Go from the strings of twice this phase to its own, or back."""
        k, size = self.data.builder, self.data.size
        data, end = Out(self.data), k.number(moved * self.layout.stride)
        contract = (
            "In the planes before end, swap the odd runs of the first string with the even runs "
            "of the second."
        )
        if phase < WORD_BITS:
            body = partial(_exchange_bits, self.layout, phase)
            k.subroutine(f"regroup_by_{phase}_in_{size}", contract, body, data=data, end=end)
        else:
            body, run = partial(_exchange_words, self.layout), k.number(phase // 8)
            k.subroutine(f"regroup_in_{size}", contract, body, data=data, end=end, run=run)

    def _compare(self, lower: int, upper: int, count: int, moved: int) -> None:
        k, size = self.data.builder, self.layout.vector_size
        k.subroutine(
            f"order_pairs_in_{self.data.size}",
            "Compare the numbers from two offsets on, for size bytes of each plane. Where the "
            "lower is greater, swap their lowest bits, as many as moved.",
            partial(_order_pairs, self.layout),
            data=Out(self.data),
            lower=k.number(lower),
            upper=k.number(upper),
            size=k.number(round_up(ceil_div(count, 8), size)),
            moved=k.number(moved),
        )

    def _slide(self, distance: int, count: int) -> None:
        k, size = self.data.builder, self.layout.vector_size
        way = "up" if distance > 0 else "down"
        k.subroutine(
            f"slide_{way}_{abs(distance)}_in_{self.data.size}",
            f"Move the first size bytes of each second string {way} by {abs(distance)} bits.",
            partial(_slide_up if distance > 0 else _slide_down, self.layout, abs(distance)),
            data=Out(self.data),
            size=k.number(round_up(ceil_div(count + WORD_BITS // 2, 8), size)),
        )


def _order_pairs(
    layout: Layout, k: Builder, *, data: Span, lower: Expr, upper: Expr, size: Expr, moved: Expr
) -> None:
    """Two ANDs a plane: one carries the comparison upwards, and one swaps."""
    width = layout.vector_size
    differences = k.scratch("differences", WORD_BITS * width)
    moved_size = moved * width
    with k.loop("at", size, width) as at:
        starts = lower + at, upper + at

        def pair(plane: Expr) -> list[Span]:
            offset = plane * (layout.stride // width)
            return [data.part(offset + start, width) for start in starts]

        before, change = (k.variable(name, k.zero(width)) for name in ("greater_below", "change"))
        with k.loop("plane", differences.size, width) as plane:
            a, b = (side.load(0, width) for side in pair(plane))
            before.set(so_far := before.get() ^ change.get())
            differences.store(plane, a ^ b)
            change.set((a ^ b) & (so_far ^ a))
        greater = k.variable("greater", before.get() ^ change.get())
        with k.loop("plane", moved_size, width) as plane:
            difference = differences.part(plane, width)
            difference.store(0, difference.load(0, width) & greater.get())
        with k.loop("plane", moved_size, width) as plane:
            swap = differences.load(plane, width)
            for side in pair(plane):
                side.store(0, side.load(0, width) ^ swap)


def _exchange_bits(layout: Layout, distance: int, k: Builder, *, data: Span, end: Expr) -> None:
    width = layout.vector_size
    with k.loop("plane", end, layout.stride) as plane, k.loop("at", layout.half, width) as at:
        both = data.part(plane + at, layout.second + width)
        exchange_bits(both.part(0, width), both.part(layout.second), distance)


def _exchange_words(layout: Layout, k: Builder, *, data: Span, end: Expr, run: Expr) -> None:
    whole_runs = k.number(0) - run
    with (
        k.loop("plane", end, layout.stride) as plane,
        k.loop("i", layout.half // 2, WORD_SIZE) as i,
    ):
        even = plane + i + (i & whole_runs)
        places = even + run, even + layout.second
        words = [data.load_word(place, WORD_SIZE) for place in places]
        for place, word in zip(places, reversed(words), strict=True):
            data.store_word(place, word, WORD_SIZE)


def _bits_from(words: Span, first: int) -> Expr:
    """A vector from a bit of the first word on."""
    width = words.size - WORD_SIZE
    low, high = (words.load(at, width).view(WORD_BITS) for at in (0, WORD_SIZE))
    return low >> first ^ high << WORD_BITS - first


def _slide_down(layout: Layout, distance: int, k: Builder, *, data: Span, size: Expr) -> None:
    width = layout.vector_size
    with k.loop("plane", data.size, layout.stride) as plane, k.loop("at", size, width) as at:
        words = data.part(layout.second).part(plane + at, width + WORD_SIZE)
        words.store(0, _bits_from(words, distance))


def _slide_up(layout: Layout, distance: int, k: Builder, *, data: Span, size: Expr) -> None:
    """Zeros come in, which are never greater and so never swapped."""
    width, second = layout.vector_size, data.part(layout.second)
    with k.loop("plane", data.size, layout.stride) as plane:
        last = plane + size - width
        with k.loop("back", size, width) as back:
            words = data.part(layout.second - WORD_SIZE).part(last - back, WORD_SIZE + width)
            words.store(WORD_SIZE, _bits_from(words, WORD_BITS - distance))
        second.store_word(
            plane, second.load_word(plane, WORD_SIZE) >> distance << distance, WORD_SIZE
        )
