"""The toolbox paper's counting among fake indices: a byte for each check, summed vertically."""

from functools import partial

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.span import Span
from fwgen.kernels.bits import copy_exactly, repeat_bits
from fwgen.kernels.bytewise import bits_as_bytes, write_bytes
from fwgen.kernels.sample.lists import ENTRY, entry, set_entry
from fwgen.kernels.words import smaller

_WIDEST_TILE = 512  # bytes


def count_with_fakes(
    r: int, k: Builder, upc: Span, syndrome: Span, indices: Span, real: Span
) -> None:
    route, padded = k.scratch("route", indices.size, secret=False), round_up(r, _WIDEST_TILE)
    with k.loop("i", indices.size // ENTRY) as i:
        set_entry(route, i, smaller(entry(indices, i), r - 1))
    table = k.scratch("doubled", round_up(r + padded, k.target.vector_size))
    contract = "Set table to the syndrome twice over, a byte for each bit."
    k.subroutine(
        "double_secret", contract, partial(_double, r), table=Out(table), syndrome=syndrome
    )
    counts = k.scratch("counts", padded)
    _sum_vertically(k, counts, table, route, real)
    copy_exactly(upc, counts, 8 * r)


def _double(r: int, k: Builder, table: Span, syndrome: Span) -> None:
    repeated = repeat_bits(syndrome, r, table.size)
    k.note("Make a byte of each bit.")
    write_bytes(table, lambda at: bits_as_bytes(repeated, at) & 1)


def _sum_vertically(k: Builder, counts: Span, table: Span, route: Span, real: Span) -> None:
    """No counter passes 255, so whole words can be added."""
    size = k.target.vector_size
    tile = size * (8 if k.target.has("shuffle_bytes") else 4)
    k.note("Hold a tile of counters in registers while every index adds to it.")
    with k.loop("at", counts.size, tile) as at:
        sums = [k.variable("sum", k.zero(size)) for _ in range(tile // size)]
        with k.loop("i", route.size // ENTRY) as i:
            checks, kept = table.part(at + entry(route, i), tile), real.broadcast(i, size, 8)
            for n, running in enumerate(sums):
                running.set(running.get() + (checks.load(n * size, size) & kept))
        for n, running in enumerate(sums):
            counts.part(at, tile).store(n * size, running.get())
