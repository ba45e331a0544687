"""The window of a walk, and its sums.

Each lane has its own stretch of the ring, and row j has word j of every stretch. So a move by whole
words only picks other rows. A shifted word is twice as wide, and is summed that way until the end.
"""

from functools import partial

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, clear, low_bits, write_bits
from fwgen.kernels.logic import select
from fwgen.kernels.sparse.stops import COUNT_DIGITS, count_of
from fwgen.kernels.vectors import Vectors, repeat_word, total
from fwgen.kernels.words import mask_of_bit, shift_by_secret
from fwgen.plan.sparse import FUSED_LEVELS, ROWS_AT_ONCE, WORD_BITS, Walk

_WORD = WORD_BITS // 8


def start(walk: Walk, dense: Span) -> tuple[Span, Span]:
    """New scratch: the window at place 0, and sums of zero."""
    k, size = dense.builder, dense.builder.target.vector_size
    window = k.scratch("window", (walk.rows + walk.reach) * size)
    k.subroutine(
        "open_window",
        f"Deal dense out to {walk.lanes} lanes of {walk.rows} words, going on round the ring.",
        partial(_deal, walk),
        window=Out(window.part(0, walk.rows * size)),
        dense=dense,
    )
    sums = k.scratch("sums", 2 * walk.rows * size)
    clear(sums)
    return window, sums


def _deal(walk: Walk, k: Builder, window: Span, dense: Span) -> None:
    size, r = k.target.vector_size, walk.r
    words = k.scratch("words", window.size)

    def round_the_ring(first: Position) -> Expr:
        """The spare bits belong at the start, and are in place already for the second turn."""
        own = low_bits(bits_from(dense, first), r + -r % 8 - first)
        return own ^ bits_from(dense, first - r)

    write_bits(words, 8 * words.size, round_the_ring)
    if r % 8:
        words.store_word(0, words.load_word(0, 1) ^ dense.load_word(r // 8, 1) >> r % 8, 1)
    with k.loop("at", _WORD * walk.rows, _WORD) as at:
        row = window.part(at, size, walk.lanes)
        for lane in range(walk.lanes):
            word = words.part(_WORD * lane * walk.rows).load_word(at, _WORD)
            row.store_word(_WORD * lane, word, _WORD)


def finish(walk: Walk, out: Span, sums: Span) -> None:
    out.builder.subroutine(
        "gather_sums",
        "Set out to the element that the wide sums of a walk add up to.",
        partial(_gather, walk),
        out=Out(out, shared=True),
        sums=sums,
    )


def _gather(walk: Walk, k: Builder, out: Span, sums: Span) -> None:
    words, carry = k.scratch("words", sums.size // 2), k.variable("carry", 0)
    with k.loop("lane", walk.lanes) as lane:
        stretch = words.part(lane * (_WORD * walk.rows), _WORD * walk.rows)
        with k.loop("row", walk.rows) as row:
            wide = sums.load_word(row * walk.lanes + lane, 2 * _WORD, 2 * _WORD).named("wide")
            stretch.part(row, _WORD, _WORD).store_word(0, wide ^ carry.get(), _WORD)
            carry.set(wide >> WORD_BITS)
    k.note("The first word lacks a carry, and the product starts after it.")
    write_bits(out, walk.r, lambda first: bits_from(words, first + WORD_BITS))


def step(walk: Walk, window: Span, sums: Span, move: Expr, stop: Expr) -> Expr:
    return window.builder.word_from(
        f"step_up_to_{walk.reach}",
        "Move the window on by so many words, and add it to sums, times the stop's power of x. "
        "Returns that power, which is zero at a rest.",
        partial(_step, walk),
        window=Out(window),
        sums=Out(sums),
        move=move,
        stop=stop,
    )


def _step(walk: Walk, k: Builder, window: Span, sums: Span, move: Expr, stop: Expr) -> Expr:
    size = k.target.vector_size
    rows = Vectors(window, size)
    k.note("Each lane goes on into the next, and the last into the first.")
    k.sweep(range(walk.reach), partial(_extend, walk, rows))
    stays = {
        1 << i: repeat_word(mask_of_bit(~move, i), WORD_BITS).named(f"not_by_{1 << i}")
        for i in range(walk.levels)
    }

    def moved(lag: int, near: Expr, far: Expr) -> Expr:
        return select(stays[lag], far.view(WORD_BITS), near.view(WORD_BITS))

    def from_memory(lag: int, source: Vectors, j: Position) -> Expr:
        return moved(lag, source[j], source[j + lag])

    def in_place(lag: int, j: Position) -> None:
        rows[j] = from_memory(lag, rows, j)

    lags = sorted(stays, reverse=True)
    for lag in lags[:-FUSED_LEVELS]:
        k.note(f"Move on by {lag} rows, or not.")
        k.sweep(range(walk.rows + lag - 1), partial(in_place, lag))
    longest, *shorter = lags[-FUSED_LEVELS:]
    lines: dict[int, list[Expr]] = {lag: [] for lag in shorter}

    def fed(source: Vectors, j: int) -> Expr:
        """Each shorter level holds its last inputs, and gives nothing until it has enough."""
        row = from_memory(longest, source, j)
        for lag, line in lines.items():
            line.append(row)
            if len(line) <= lag:
                break
            row = moved(lag, line.pop(0), row)
        return row

    k.note(f"Move on by up to {2 * longest - 1} rows, shift each row, and add it.")
    power, shift = _shift_of(stop)
    for j in range(longest - 1):
        fed(rows, j)
    held = {lag: [k.variable("delayed", row) for row in line] for lag, line in lines.items()}
    with k.loop("at", walk.rows * size, ROWS_AT_ONCE * size) as at:
        here = Vectors(window.part(at, (ROWS_AT_ONCE + 2 * longest - 1) * size), size)
        wide = Vectors(sums.part(at, 2 * ROWS_AT_ONCE * size, 2), size)
        lines.update({lag: [row.get() for row in line] for lag, line in held.items()})
        for j in range(ROWS_AT_ONCE):
            here[j] = row = fed(here, j + longest - 1).named("row")
            for half in range(2):
                wide[2 * j + half] ^= row.apply("shift_wide", *shift, half)
        for lag, line in lines.items():
            for variable, row in zip(held[lag], line, strict=True):
                variable.set(row)
    return power


def _extend(walk: Walk, rows: Vectors, j: Position) -> None:
    words, bits = divmod(walk.overlap, WORD_BITS)
    again = rows[j + words]
    if bits:
        again = again.view(32) >> bits | rows[j + words + 1].view(32) << WORD_BITS - bits
    rows[j + walk.rows] = again.apply("align_bytes", rows[j], _WORD)


def _shift_of(stop: Expr) -> tuple[Expr, list[Expr]]:
    """The power as a word, and the two operands that give it to "shift_wide"."""
    count, real = count_of(stop), mask_of_bit(stop)
    power = shift_by_secret(real & 1, count, left=True).named("power")
    masks = [*(mask_of_bit(count, digit) for digit in range(COUNT_DIGITS)), real]
    digits = total(mask & 0xFF << 8 * i for i, mask in enumerate(masks))
    return power, [
        repeat_word(power, WORD_BITS).named("powers"),
        repeat_word(digits).named("digits"),
    ]
