"""Barrel shifters over rows: a secret offset is taken in levels, each a lag or nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import copy_bits
from fwgen.kernels.decode.routes import OFFSET_AT, offset_bits
from fwgen.kernels.logic import select
from fwgen.plan.decoder.counting import Layout, barrel_lags

Level = tuple[int, Expr]  # a lag, and a mask that is all ones to take it
_MOST_STREAMED_BUCKETS = 32  # more need too many registers, and too much straight code


def _either_row(mask: Expr, near: Expr, far: Expr) -> Expr:
    """A row has a lane for each offset, and so has the lanes of the mask."""
    return select(mask, near.view(mask.lane), far.view(mask.lane))


@dataclass
class Barrel:
    """Gives rows one at a time. Each level holds its last `lag` inputs in registers."""

    row: Callable[[Position], Expr]
    levels: list[Level]
    longest_delay: int = (
        2  # a first level with a longer lag reads its input twice, to spare registers
    )
    lines: list[list[Expr]] = field(init=False)

    def __post_init__(self) -> None:
        if self.levels and self.levels[0][0] > self.longest_delay:
            source, ((lag, mask), *self.levels) = self.row, self.levels
            self.row = lambda i: _either_row(mask, source(i), source(i + lag))
        self.lines = [[] for _ in self.levels]
        self._delay = sum(lag for lag, _ in self.levels)
        for i in range(self._delay):
            self._feed(self.row(i))

    def output(self, i: Position) -> Expr:
        """Row i + offset. The first i is 0, and each is one more than the last."""
        return self._feed(self.row(i + self._delay))

    def _feed(self, row: Expr) -> Expr:
        for line, (lag, mask) in zip(self.lines, self.levels, strict=True):
            line.append(row)
            if len(line) <= lag:
                break
            row = _either_row(mask, line.pop(0), row)
        return row


def cut_window(layout: Layout, k: Builder, window: Span, table: Span, slot: Span) -> None:
    size = k.target.vector_size
    bucket = slot.broadcast(0, size, 32).view(32) >> OFFSET_AT + offset_bits(layout)
    levels = []
    for lag in barrel_lags(layout.buckets):
        taken = (k.splat(lag - 1, size, 32) - bucket).apply("sar", 31).named("taken")
        bucket -= taken & lag
        levels.append((lag, taken))
    if layout.lanes > 1 and layout.buckets <= _MOST_STREAMED_BUCKETS:
        _in_registers(layout, k, window, table, levels)
    else:
        _in_memory(layout, k, window, table, levels)


def _in_registers(
    layout: Layout, k: Builder, window: Span, table: Span, levels: list[Level]
) -> None:
    size, stride = layout.row_size, layout.stride * layout.row_size
    whole, ragged = divmod(layout.window_rows, layout.stride)
    has_32_registers = layout.funnels or k.target.has("select_bits")
    longest_delay = 12 if has_32_registers else 2
    k.note(f"Rows meet only those a multiple of {layout.stride} away: take each such column.")
    with k.loop("column", stride, size) as column:

        def place(span: Span, i: Position) -> Span:
            return span.part(i * stride, size).part(column, size)

        with k.pinned():
            barrel = Barrel(lambda i: place(table, i).load(0, size), levels, longest_delay)
            for i in range(whole):
                place(window, i).store(0, barrel.output(i))
        if ragged:
            with k.when(column, "<", ragged * size):
                place(window, whole).store(0, barrel.output(whole))


def _in_memory(layout: Layout, k: Builder, window: Span, table: Span, levels: list[Level]) -> None:
    size, stride = k.target.vector_size, layout.stride * layout.row_size
    if not levels:
        copy_bits(window, table, 8 * window.size)
        return

    def narrow(out: Span, source: Span, lag: int, mask: Expr) -> None:
        def row(at: Position) -> None:
            near, far = source.load(at, size), source.load(at + lag * stride, size)
            out.store(at, _either_row(mask, near, far))

        k.note(f"Move on by {lag * layout.stride} rows, or not.")
        k.sweep(range(0, out.size, size), row)

    def needed_after(level: int) -> int:
        return layout.rows_before([lag for lag, _ in levels[level + 1 :]]) * layout.row_size

    stage, source = k.scratch("stage", needed_after(0)), table
    for level, (lag, mask) in enumerate(levels):
        out = window if level == len(levels) - 1 else stage.part(0, needed_after(level))
        narrow(out, source, lag, mask)
        source = stage
