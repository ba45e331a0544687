"""Counters as planes of rows: plane w has bit w of every counter."""

from functools import partial
from typing import Protocol

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, CallArgument, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import any_bit, clear
from fwgen.kernels.bytewise import bits_as_bytes, write_bytes
from fwgen.kernels.decode.barrel import cut_window
from fwgen.kernels.decode.rotation import add_rotation
from fwgen.kernels.decode.rows import from_rows
from fwgen.kernels.lanes import WORD, load, store
from fwgen.kernels.logic import full_add, select
from fwgen.kernels.sample.lists import ENTRY
from fwgen.kernels.vectors import repeat_word, total
from fwgen.kernels.words import mask_of, mask_of_bit, smaller
from fwgen.plan.decoder.counting import Layout

_DEEPEST_FUSED = 3  # adders in a rotation's loop; one index in 16 carries further


class Shape(Protocol):
    """Planes of `rows` rows of `row_size` bytes, for counters that go up to `weight`."""

    @property
    def rows(self) -> int: ...

    @property
    def row_size(self) -> int: ...

    @property
    def weight(self) -> int: ...


def plane_size(layout: Shape) -> int:
    """A plane of words is whole pairs of them."""
    return round_up(layout.rows * layout.row_size, 2 * WORD)


def counts_size(layout: Layout) -> int:
    return layout.weight.bit_length() * plane_size(layout)


def label(layout: Layout) -> str:
    """What tells one layout's subroutines from another's."""
    return f"{layout.weight}_by_{layout.lanes}x{layout.grouping}"


def _each_row(layout: Shape) -> range:
    return range(0, layout.rows * layout.row_size, layout.row_size)


def count(layout: Layout, k: Builder, counts: Span, table: Span, route: Span) -> None:
    """A weight holds up to two planes. A third makes one, and carries to the next weight."""
    size, name = plane_size(layout), label(layout)
    window = k.scratch("window", layout.window_rows * layout.row_size)
    pending = k.scratch("pending", max(1, layout.weight.bit_length() - 1) * size)
    held = [0] * layout.weight.bit_length()

    def planes(span: Span, first: int, number: int = 1) -> Span:
        return span.part(first * size, number * size)

    def add(slot: Span) -> None:
        depth = next(weight for weight, number in enumerate(held) if number < 2)
        carries, fused = (
            planes(pending if held[depth] else counts, depth),
            min(depth, _DEEPEST_FUSED),
        )
        adders: dict[str, CallArgument] = {
            "sums": Out(planes(counts, 0, fused)),
            "pending": planes(pending, 0, fused),
        }
        k.subroutine(
            f"rotate_{name}_add_{fused}",
            "Set carries to the syndrome, rotated as slot says from the window of its bucket."
            + f" On the way, add it and the {fused} pending planes into sums." * bool(fused),
            partial(add_rotation, layout, fused),
            carries=Out(carries),
            window=window,
            slot=slot,
            **(adders if fused else {}),
        )
        for weight in range(fused, depth):
            k.subroutine(
                f"add_planes_{name}",
                "Add three planes: the sum goes to sums, and the carry to carries.",
                partial(_add_planes, layout),
                sums=Out(planes(counts, weight)),
                pending=planes(pending, weight),
                carries=Out(carries),
            )
        held[: depth + 1] = [1] * depth + [held[depth] + 1]

    slots = iter(route.part(at, ENTRY) for at in range(0, route.size, ENTRY))
    for members in layout.groups:
        group = [next(slots) for _ in range(members)]
        k.note(f"A group of {members} in one bucket.")
        k.subroutine(
            f"cut_window_{name}",
            "Set window to the rows of table from the start of the slot's bucket.",
            partial(cut_window, layout),
            window=Out(window),
            table=table,
            slot=group[0],
        )
        for slot in group:
            add(slot)

    def settle(at: Position) -> None:
        carry: list[Expr] = []
        for weight, number in enumerate(held):
            spans = [counts, pending][:number]
            terms = [load(span, weight * size + at, layout.row_size) for span in spans] + carry
            bit, *carry = add_bits(terms)
            store(counts, weight * size + at, bit)

    k.note("Add the planes that are still pending.")
    k.sweep(_each_row(layout), settle)


def add_bits(terms: list[Expr]) -> tuple[Expr, ...]:
    """The sum of one to three bits, and the carry if there can be one."""
    if len(terms) == 3:
        return full_add(*terms)
    return (terms[0] ^ terms[1], terms[0] & terms[1]) if len(terms) == 2 else (terms[0],)


def _add_planes(layout: Layout, k: Builder, sums: Span, pending: Span, carries: Span) -> None:
    def add(at: Position) -> None:
        bit, carry = full_add(*(load(x, at, layout.row_size) for x in (sums, pending, carries)))
        store(sums, at, bit)
        store(carries, at, carry)

    k.sweep(_each_row(layout), add)


def _in_every_lane(layout: Shape, word: Expr) -> Expr:
    return repeat_word(word) if layout.row_size > WORD else word


def write_plane(layout: Layout, out: Span, plane: Span) -> None:
    out.builder.subroutine(
        f"from_rows_{label(layout)}",
        "Set out to the element that has these rows.",
        partial(from_rows, layout),
        out=Out(out),
        plane=plane,
    )


def write_counters(upc: Span, strings: Span, size: int) -> None:
    """From planes of `size` bytes in the ring's own order."""
    bits = strings.size // size

    def counters(at: Position) -> Expr:
        return total(bits_as_bytes(strings, 8 * w * size + at) & 1 << w for w in range(bits))

    upc.builder.note("Put the bits of each counter in a byte.")
    write_bytes(upc, counters)


def reached(layout: Shape, k: Builder, counts: Span, threshold: Expr) -> Span:
    """A new plane, of the counters that are at least the threshold."""
    size, bits = plane_size(layout), layout.weight.bit_length()
    k.note("From the lowest bit up: is a counter above one less than the threshold?")
    below = (smaller(threshold, 1 << bits) - 1).named("below")
    *masks, always = (_in_every_lane(layout, mask_of_bit(below, bit)) for bit in range(bits + 1))
    plane = k.scratch("reached", size)
    clear(plane.part(layout.rows * layout.row_size))

    def compare(at: Position) -> None:
        above = masks[0].apply("and_not", load(counts, at, layout.row_size))
        for weight, mask in enumerate(masks[1:], 1):
            bit = load(counts, weight * size + at, layout.row_size)
            above = select(mask, bit | above, bit & above)
        store(plane, at, above | always)

    k.sweep(_each_row(layout), compare)
    return plane


def largest(layout: Shape, k: Builder, counts: Span) -> Expr:
    size, row = plane_size(layout), layout.row_size
    leaders = k.scratch("leaders", size)
    ones, zero = (_in_every_lane(layout, k.number(n)) for n in (-1, 0))
    k.sweep(_each_row(layout), lambda at: store(leaders, at, ones))
    most = k.variable("most", 0)
    k.note("From the highest bit down: if any leader has the bit, drop those that lack it.")
    with k.loop("done", counts.size, size) as done:
        plane, found = (
            counts.part(k.number(counts.size - size) - done, size),
            k.variable("found", zero),
        )
        k.sweep(
            _each_row(layout),
            lambda at: found.set(found.get() | load(plane, at, row) & load(leaders, at, row)),
        )
        bit = any_bit(found.get())
        spared = _in_every_lane(layout, mask_of(bit ^ 1))
        k.sweep(
            _each_row(layout),
            lambda at: store(leaders, at, load(leaders, at, row) & (load(plane, at, row) | spared)),
        )
        most.set(most.get() << 1 | bit)
    return most.get()
