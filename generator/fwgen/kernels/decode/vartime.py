"""The steps for public data, where an index may be an address."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, clear, copy_exactly, repeat_bits, write_bits
from fwgen.kernels.bytewise import bits_as_bytes, equal_bytes, write_bytes
from fwgen.kernels.decode import counters
from fwgen.kernels.decode.engine import Engine
from fwgen.kernels.sample.lists import ENTRY, entry, set_entry
from fwgen.kernels.words import population_count, smaller

_WIDEST_TILE = 512  # bytes


def _tile(k: Builder) -> int:
    """The bytes of counters that are summed in registers."""
    return k.target.vector_size * (8 if k.target.has("shuffle_bytes") else 4)


def padded_counters(r: int) -> int:
    return round_up(r, _WIDEST_TILE)


def clamp(r: int, k: Builder, out: Span, indices: Span) -> None:
    with k.loop("i", indices.size // ENTRY) as i:
        set_entry(out, i, smaller(entry(indices, i), r - 1))


def double(r: int, k: Builder, table: Span, syndrome: Span) -> None:
    repeated = repeat_bits(syndrome, r, table.size)
    k.note("Make a byte of each bit.")
    write_bytes(table, lambda at: bits_as_bytes(repeated, at) & 1)


def new_table(r: int, syndrome: Span, suffix: str) -> Span:
    k = syndrome.builder
    table = k.scratch("doubled", round_up(r + padded_counters(r), k.target.vector_size))
    contract = "Set table to the syndrome twice over, a byte for each bit."
    k.subroutine(
        f"double{suffix}", contract, partial(double, r), table=Out(table), syndrome=syndrome
    )
    return table


def sum_vertically(
    k: Builder, counts: Span, table: Span, route: Span, mask: Callable[[Expr], Expr] | None = None
) -> None:
    """No counter passes 255, so whole words can be added."""
    size, tile = k.target.vector_size, _tile(k)
    k.note("Hold a tile of counters in registers while every index adds to it.")
    with k.loop("at", counts.size, tile) as at:
        sums = [k.variable("sum", k.zero(size)) for _ in range(tile // size)]
        with k.loop("i", route.size // ENTRY) as i:
            checks, kept = table.part(at + entry(route, i), tile), mask(i) if mask else None
            for n, running in enumerate(sums):
                bits = checks.load(n * size, size)
                running.set(running.get() + (bits if kept is None else bits & kept))
        for n, running in enumerate(sums):
            counts.part(at, tile).store(n * size, running.get())


def count_with_fakes(
    r: int, k: Builder, upc: Span, syndrome: Span, indices: Span, real: Span
) -> None:
    route = k.scratch("route", indices.size, secret=False)
    clamp(r, k, route, indices)
    table, counts = new_table(r, syndrome, "_secret"), k.scratch("counts", padded_counters(r))
    size = k.target.vector_size
    sum_vertically(k, counts, table, route, lambda i: real.broadcast(i, size, 8))
    copy_exactly(upc, counts, 8 * r)


@dataclass(frozen=True)
class VariableTime(Engine):
    suffix = "_vartime"

    @property
    def column_size(self) -> int:
        return ENTRY * self.d

    @property
    def counts_size(self) -> int:
        return padded_counters(self.ring.r)

    def make_route(self, route: Span, indices: Span) -> None:
        clamp(self.ring.r, route.builder, route, indices)

    def make_column(self, column: Span, indices: Span) -> None:
        self.make_route(column, indices)

    def tabulate(self, syndrome: Span) -> Span:
        return new_table(self.ring.r, syndrome, self.suffix)

    def count(self, counts: Span, table: Span, route: Span) -> None:
        counts.builder.subroutine(
            f"count_{self.counted}_vartime",
            f"Set counts to the sum of the bytes of table from each of {self.counted} indices.",
            sum_vertically,
            counts=Out(counts),
            table=table,
            route=route,
        )

    def write_counts(self, upc: Span, counts: Span) -> None:
        copy_exactly(upc, counts, 8 * self.ring.r)

    def at_least(self, k: Builder, out: Span, counts: Span, threshold: Expr) -> None:
        counters.at_least(self.ring.r, k, out, counts, threshold)

    def largest(self, k: Builder, counts: Span) -> Expr:
        return counters.largest(self.ring.r, k, counts)

    def update(self, k: Builder, syndrome: Span, flips: Span, column: Span) -> None:
        r, size, reach = self.ring.r, k.target.vector_size, 8 * flips.size
        changes = k.scratch("changes", 2 * reach)
        clear(changes)
        k.note("For each flip, toggle the checks that it is in. Their numbers run on past r.")
        with k.loop("at", flips.size, 8) as at:
            left = k.variable("left", flips.load_word(at))
            with k.repeat_while(left, "!=", 0):
                word = left.get()
                position = (at << 3) + population_count(word.apply("and_not", word - 1))
                left.set(word & word - 1)
                k.sweep(
                    range(self.d), partial(_toggle, changes, column, position.named("position"))
                )
        k.note("Fold them round the ring, as bits.")
        folded, one = k.scratch("folded", flips.size), k.splat(1, size, 8)

        def fold(at: Position) -> None:
            changed = changes.load(at, size) ^ changes.load(at + r, size)
            folded.store_word(at // 8, equal_bytes(changed, one), size // 8)

        k.sweep(range(0, reach, size), fold)
        write_bits(syndrome, r, lambda first: bits_from(syndrome, first) ^ bits_from(folded, first))


def _toggle(changes: Span, column: Span, position: Expr, i: Position) -> None:
    check = changes.part(position + entry(column, i), 1)
    check.store_word(0, check.load_word(0, 1) ^ 1, 1)
