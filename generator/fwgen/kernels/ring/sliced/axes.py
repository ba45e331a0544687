"""Fourier transforms of length 3, 5 and 7 across the rows, in place and by XOR alone."""

from collections.abc import Sequence
from functools import cache, partial

from fwgen import gf2
from fwgen.ir.builder import Builder, Out
from fwgen.ir.semantics import join
from fwgen.ir.span import Span
from fwgen.kernels.ring.sliced import field
from fwgen.kernels.ring.sliced.chunks import offset_table
from fwgen.kernels.vectors import linear_map
from fwgen.plan.sliced import ROW, VECTOR, Axis, Sliced


def evaluate(shape: Sliced, rows: Span) -> None:
    size = ROW * shape.rows
    for axis in shape.axes:
        _each_block(axis, rows, size, forward=True)
        size //= axis.length
        rows = rows.part(0, ROW * shape.points)


def interpolate(shape: Sliced, rows: Span) -> None:
    """An axis that drops points gives only as many rows. The others count as zero."""
    size = ROW
    for axis in reversed(shape.axes):
        _each_block(axis, rows.part(0, ROW * shape.points), size * axis.points, forward=False)
        size *= axis.length


def _each_block(axis: Axis, rows: Span, size: int, *, forward: bool) -> None:
    k, p = rows.builder, axis.length
    rows = rows.part(0, rows.size // size * size)
    verb = "evaluate" if forward else "interpolate"
    name = f"{verb}_{axis.points}_of_{p}_in_{rows.size // size}_by_{size // ROW}"
    way = "Evaluate at" if forward else "Interpolate from"
    contract = f"{way} {axis.points} roots of u^{p} - 1, across each block of {size // ROW} rows."
    k.subroutine(name, contract, partial(_blocks, axis, size, forward=forward), rows=Out(rows))


def _blocks(axis: Axis, size: int, k: Builder, rows: Span, *, forward: bool) -> None:
    mixed = field.MIXED[axis.length]
    count = axis.length if forward else axis.points
    stride, group = size // count, VECTOR * mixed[1] * len(mixed)
    stages = _stages(axis) if forward else _inverse_stages(axis)

    def butterfly(block: Span) -> None:
        places = [n * stride + VECTOR * i for n in range(count) for i in mixed]
        terms = [block.load(place, VECTOR) for place in places]
        for stage in stages:
            terms = linear_map(stage, terms, axis.points * len(mixed))
        for place, term in zip(places, terms, strict=False):
            block.store(place, term)

    # A butterfly begins at each of a group's first few vectors.
    starts = [
        first + at + VECTOR * i
        for first in range(0, rows.size, size)
        for at in range(0, stride, group)
        for i in range(mixed[1])
    ]
    table = offset_table(k, "butterflies", starts)
    reach = (count - 1) * stride + VECTOR * (mixed[-1] + 1)
    k.note(f"Each butterfly mixes {len(mixed)} coordinates of {count} rows.")
    k.sweep(
        range(0, table.size, 2),
        lambda i: butterfly(rows.part(table.load_word(i, 2).between(0, starts[-1]), reach)),
    )


@cache
def _stages(axis: Axis) -> tuple[gf2.Matrix, ...]:
    """Take the remainder by each binary factor, and then its value at each root of that factor."""
    roots = [field.roots(factor, axis.length) for factor in axis.factors]
    if axis.length != 5:
        return _remainders(axis), _values(axis, roots)
    # The quartic has two factors over GF(4). By way of those, there are a quarter fewer XORs.
    *rest, (w, w2, w3, w4) = roots
    whole, last = _values(axis, [*rest, [w, w4, w2, w3]]), _values(axis, [*rest, [w, w4], [w2, w3]])
    undo = gf2.inverse(last)
    return _remainders(axis), tuple(gf2.image(undo, column) for column in whole), last


@cache
def _inverse_stages(axis: Axis) -> list[gf2.Matrix]:
    stages = _stages(axis)
    return [gf2.inverse(stage[: len(stages[-1])]) for stage in reversed(stages)]


def _remainders(axis: Axis) -> gf2.Matrix:
    width = len(field.MIXED[axis.length])

    def column(exponent: int) -> int:
        bits = 0
        for factor in reversed(axis.factors):
            bits = bits << factor.bit_length() - 1 | gf2.remainder(1 << exponent, factor)
        return sum(1 << width * bit for bit in gf2.ones(bits))

    return tuple(column(n) << i for n in range(axis.length) for i in range(width))


def _values(axis: Axis, root_sets: Sequence[Sequence[int]]) -> gf2.Matrix:
    """Each set has a polynomial of its own, with as many terms, which is evaluated at all of it."""
    mixed = field.MIXED[axis.length]
    columns: list[int] = []

    def scaled(coordinate: int, factor: int) -> int:
        whole = field.coordinates(field.times(field.basis()[coordinate], factor))
        return join((whole >> at for at in mixed), 1)

    for roots in root_sets:
        columns += [
            join((scaled(i, field.power(root, e)) for root in roots), len(mixed)) << len(columns)
            for e in range(len(roots))
            for i in mixed
        ]
    return tuple(columns)
